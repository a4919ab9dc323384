import numpy as np
import pytest
import statsmodels.api as sm
from lab_standard import LabStandard, r_values
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.special import expit, xlogy

from labkit.checking.judging import judge
from labkit.checking.keys import load_key


def library_fit(columns, responders, mice, **options):
    X, counts = sm.add_constant(np.column_stack(columns)), np.column_stack([responders, mice - responders])
    return sm.GLM(counts, X, sm.families.Binomial(), **options).fit(tol=1e-13)


class TestLab06(LabStandard):
    name = "lab06_dose_response"

    @pytest.mark.parametrize("model", ["additive", "interaction"])
    def test_joint_fits_agree_with_r(self, solution, model):
        ours, r = getattr(solution, model), r_values("tail_flick")[model]
        assert_allclose(ours.beta, list(r["coef"].values()), rtol=1e-6)
        assert_allclose(np.sqrt(np.diag(ours.V)), list(r["se"].values()), rtol=1e-6)
        assert_allclose(ours.D, r["deviance"], rtol=1e-8)

    def test_effective_doses_and_the_likelihood_ratio_agree_with_r(self, solution):
        r = r_values("tail_flick")
        doses = [r[key] for key in ("ed50_morphine", "ed50_delta9", "ed50_of_each_in_mixture")]
        assert_allclose(solution.ed50, [[dose["dose"], dose["se"]] for dose in doses], rtol=1e-6)
        assert_allclose(solution.p_ratio, r["likelihood_ratio_p"], rtol=1e-6)

    def test_wald_pearson_and_the_profile_agree_with_statsmodels(self, solution):
        s = solution
        theirs = library_fit([s.morphine, s.delta9, s.morphine * s.delta9], s.responders, s.mice)
        assert_allclose([s.z, s.p_wald], [theirs.tvalues[3], theirs.pvalues[3]], rtol=1e-6)
        assert_allclose(s.residuals, theirs.resid_pearson, atol=1e-6)
        assert_allclose(s.phi, theirs.pearson_chi2 / theirs.df_resid, rtol=1e-6)
        for k in 0, 12, -1:
            held = library_fit([s.morphine, s.delta9], s.responders, s.mice, offset=s.held[k] * s.morphine * s.delta9)
            assert_allclose(s.refits[k].fun, held.deviance, atol=1e-6)

    def test_log_dose_fits_agree_with_statsmodels(self, solution):
        for table, ours in zip(solution.treated, solution.ed50_log):
            dose, responders, mice = table.to_numpy().T
            theirs = library_fit([np.log(dose)], responders, mice)
            slopes = optimize.approx_fprime(theirs.params, lambda b: np.exp(-b[0] / b[1]))
            assert_allclose(theirs.predict([[1, np.log(ours[0])]]), 0.5, rtol=1e-6)
            assert_allclose(ours[1], np.sqrt(slopes @ theirs.cov_params() @ slopes), rtol=1e-6)

    def test_headline_figures(self, solution):
        s = solution
        assert_allclose([s.p_wald, s.p_ratio, s.p_dispersed], [0.055, 0.036, 0.145], atol=5e-4)
        assert_allclose([s.C, s.se, s.pearson], [0.74, 0.09, 29.93], atol=5e-3)

    def test_worked_examples(self, solution):
        s, a = solution, np.array
        table = s.pd.DataFrame({"morphine": [0, 2, 0, 1], "delta9": [0, 0, 4, 1], "responders": 1, "mice": 2})
        assert_allclose([s.select_series(table, name)[0] for name in s.names], [[0, 2], [0, 4], [0, 1]])
        beta, V = s.fit_binomial(a([[1, 0], [1, 1]]), a([5, 8]), a([10, 10]))
        line = a([-4, 2]), a([[1, -0.25], [-0.25, 0.25]])
        examples = [
            (s.empirical_logit(a([0, 5, 10]), 10), [-3.045, 0, 3.045]),
            (s.deviance(a([5, 0]), a([10, 10]), a([0.5, 0.5])), 20 * np.log(2)),
            (s.deviance(a([4]), a([10]), a([0.7])) / 2, 1.9204),
            (beta, [0, 1.386]),
            (V, [[0.4, -0.4], [-0.4, 1.025]]),
            (s.delta_method(a([1, 2]), a([[4, -1], [-1, 1]])), 2),
            (s.effective_dose(*line, 0.5), [2, 0.5]),
            (s.wald_test(-3, 1.5), [-2, 0.0455]),
            (s.likelihood_ratio_test(14, 10, 1), [4, 0.0455]),
            (s.combination_index(a([4, 4, 1]), a([1.6, 3.2, 0.4])), [0.5, 0.3]),
            (s.pearson_residuals(8, 16, 0.2), 3),
            (s.dispersion_test(8, 1, a([1, -1, 1, -1]), 2), [2, 0.1835]),
            (s.ed50_from_log_dose(*line), [7.389, 3.695]),
        ]
        for got, stated in examples:
            assert_allclose(got, stated, atol=5e-4)

    def test_answer_1_reads_the_effective_doses(self, solution):
        (morphine, first), (delta9, second), _ = solution.ed50
        assert_allclose([morphine - delta9, np.hypot(first, second)], [0.77, 0.57], atol=0.005)
        assert_allclose([morphine - 1.96 * first, morphine + 1.96 * first], [3.6, 5.1], atol=0.05)
        assert np.std(-solution.intercepts / solution.slopes) == pytest.approx(first, rel=0.15)
        assert np.all(solution.ed90[:, 1] > solution.ed50[:, 1])

    def test_the_predictions_hold(self, solution):
        dose, responders, mice = solution.tables[0].to_numpy().T
        line, larger = solution.lines["morphine"], solution.fit([dose], 4 * responders, 4 * mice)
        assert_allclose(np.sqrt(larger.V.diagonal()), np.sqrt(line.V.diagonal()) / 2)
        assert line.V[0, 1] < 0
        assert solution.combination_index(np.array([4, 4, 2]), np.ones(3))[0] == 1

    def test_answer_2_reads_the_profile(self, solution):
        s = solution
        profile = np.array([refit.fun for refit in s.refits]) - s.interaction.D
        parabola = ((s.held - s.estimates[3]) / s.standard_errors[3]) ** 2
        at_zero = np.abs(s.held).argmin()
        assert_allclose([parabola[at_zero], profile[at_zero]], [s.z**2, s.G], atol=1e-6)
        assert s.z**2 < stats.chi2.isf(0.05, 1) < s.G and profile[-1] < parabola[-1]

    def test_answer_3_reads_the_misfit(self, solution):
        s = solution
        widened = s.index_summary(s.ed50, s.lines.values(), s.tables)
        assert s.binomial["to"] < 1 < widened["to"]
        assert_allclose([s.phi, widened["dispersion"]], [1.9, 2.9], atol=0.05)
        worst = s.checked.query("abs(residual) > 2")
        assert list(worst["responders"]) == [9, 9] and all(worst["fitted"] > 0.98)
        low, middle, high = s.checked.groupby(np.digitize(s.checked["fitted"], [0.25, 0.9]))["residual"].mean()
        assert low < -0.5 and middle > 0.5 and high < -1

    def test_answer_4_reads_the_two_scales(self, solution):
        s = solution
        assert_allclose([s.limit, s.totals[0], s.totals[1]], [11.78, 11.85, 23.19], atol=0.005)
        allowed = s.totals.index[s.totals < s.limit]
        assert allowed.min() < -2 and allowed.max() < 0
        for table, logged, plain in zip(s.treated, s.log_fits, s.plain_fits):
            assert logged.D < plain.D and logged.p[-1] < plain.p[-1]
            assert expit(logged.beta @ [1, np.log(table["dose"].min() / 10)]) < 0.001
        assert_allclose(s.ed50_log[:, 0] / s.ed50_plain[:, 0], 0.9, atol=0.03)
        plain, logged = s.comparison["dose"], s.comparison["log dose"]
        assert_allclose([plain["index"], logged["index"]], 0.75, atol=0.015)
        assert plain["dispersion"] > 2.5 and abs(logged["dispersion"] - 1) < 0.15
        assert 0.95 < logged["to"] < 1 < plain["to"]

    @pytest.mark.parametrize("floor", [lambda p: p + 1e-5, lambda p: p + 1e-7, lambda p: p.clip(1e-12, 1 - 1e-12)])
    def test_a_floor_under_the_probabilities_is_named_and_costs_nothing(self, lab, checks, floor):
        def deviance(responders, mice, p):
            counts, chances = np.array([responders, mice - responders]), np.array([p, 1 - p])
            return 2 * np.sum(xlogy(counts, counts / mice) - counts * np.log(floor(chances)))

        exercise = checks.exercises["deviance"]
        for key in map(load_key, [lab.public_key, lab.secret_key]):
            verdict = judge(exercise, key, exercise.observe(deviance, key["seed"]), {})
            assert verdict.points == 2 and "small number" in verdict.message

    def test_a_slip_in_the_delta_method_costs_once(self, lab, checks, namespace, monkeypatch):
        monkeypatch.setitem(namespace, "delta_method", lambda g, V: np.dot(g, np.dot(V, g)))
        key, verdicts = load_key(lab.public_key), {}
        for name in "delta_method", "effective_dose", "combination_index", "ed50_from_log_dose":
            exercise = checks.exercises[name]
            verdicts[name] = judge(exercise, key, exercise.observe(namespace[name], key["seed"]), verdicts)
        assert [verdict.state for verdict in verdicts.values()] == ["wrong", "carried", "carried", "carried"]
