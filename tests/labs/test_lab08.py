import math
import runpy
import time

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lab_standard import ROOT, LabStandard, r_values
from numpy.testing import assert_allclose
from scipy.stats import kurtosis

from labkit.checking.judging import judge
from labkit.checking.keys import load_key
from labkit_teach.authoring.mistakes import load_known

R = r_values("stackloss")
STREAMS = [np.random.PCG64, np.random.MT19937, np.random.Philox, np.random.SFC64]


def verdict(lab, checks, name, answer):
    exercise, key = checks.exercises[name], load_key(lab.public_key)
    return judge(exercise, key, exercise.observe(answer, key["seed"]), {})


def on_stream(resample, generator):
    """The same answer, drawing from another generator than the one that it is given."""
    return lambda *inputs: resample(*inputs[:-1], generator)


def lms_criterion(x, y, line):
    return np.sort((y - line[0] - line[1] * x) ** 2)[(len(y) - 1) // 2]


def lts_criterion(x, y, line):
    return np.sort((y - line[0] - line[1] * x) ** 2)[: len(y) // 2 + 1].sum()


def cpu_seconds(function, *inputs):
    start = time.process_time()
    function(*inputs)
    return time.process_time() - start


class TestLab08(LabStandard):
    name = "lab08_robust_regression"

    @pytest.fixture
    def problems(self, solution):
        """Design matrix, response and R's fits: two for a line, and one for all three predictors."""
        oecd = pd.read_csv(ROOT / "data/oecd_recycling.csv")
        gdp, recycling = oecd["gdp_per_capita"].to_numpy() / 1000, oecd["recycling_percent"].to_numpy(dtype=float)
        return [
            (solution.X, solution.y, R["water_temp"]),
            (solution.design(gdp), recycling, r_values("oecd_recycling")["on_gdp_thousands"]),
            (solution.X_all, solution.y, R["all_predictors"]),
        ]

    def test_leverage_and_cooks_distance_agree_with_r(self, solution, problems):
        for X, y, fits in problems:
            assert_allclose(solution.least_squares(X, y), fits["ols"]["coef"], rtol=1e-8)
            assert_allclose(solution.leverage(X), fits["ols"]["leverage"], rtol=1e-8)
            assert_allclose(solution.cooks_distance(X, y), fits["ols"]["cooks"], rtol=1e-8)

    @pytest.mark.parametrize(("method", "constant"), [("huber", 1.345), ("bisquare", 4.685)])
    def test_m_estimates_agree_with_r(self, solution, problems, method, constant):
        for X, y, fits in problems:
            coef = getattr(solution, f"{method}_fit")(X, y)
            r = y - X @ coef
            weights = getattr(solution, f"{method}_weights")(r / solution.robust_scale(r), constant)
            assert_allclose(coef, fits[method]["coef"], rtol=0, atol=1e-8)
            assert_allclose(solution.robust_scale(r), fits[method]["scale"], rtol=0, atol=1e-8)
            assert_allclose(weights, fits[method]["weights"], rtol=0, atol=1e-8)

    def test_m_estimates_agree_with_statsmodels(self, solution):
        """Its scale divides by 0.67449 where R's divides by 0.6745, so its constants make up for that."""
        norms = sm.robust.norms
        for name, norm in ("Huber", norms.HuberT), ("bisquare", norms.TukeyBiweight):
            constant = {"Huber": 1.345, "bisquare": 4.685}[name] * 0.6744897501960817 / 0.6745
            theirs = sm.RLM(solution.y, solution.X_all, M=norm(constant)).fit(conv="coefs", tol=1e-12, maxiter=200)
            assert_allclose(solution.planes[name], theirs.params, rtol=0, atol=1e-6)

    @pytest.mark.parametrize("method, criterion", [("lms", lms_criterion), ("lts", lts_criterion)])
    def test_lms_and_lts_are_no_worse_than_r(self, solution, problems, method, criterion):
        search = getattr(solution, f"{method}_line")
        for X, y, fits in problems[:2]:
            x, theirs = X[:, 1], fits[method]
            assert_allclose(criterion(x, y, theirs["coef"]), theirs["criterion"], rtol=1e-7)
            assert criterion(x, y, search(x, y)) <= theirs["criterion"] * (1 + 1e-9)

    def test_lms_needs_its_intercept_chosen_afresh(self, lab, namespace, solution):
        line = load_known(lab.mistakes, namespace)["lms_pairs_alone"].answer(solution.x, solution.y)
        assert lms_criterion(solution.x, solution.y, line) == pytest.approx(3.0625)

    def test_the_lts_plane_is_no_worse_than_rs(self, solution):
        ours, theirs = (
            np.sort((solution.y - solution.X_all @ coef) ** 2)[:12].sum()
            for coef in (solution.planes["LTS"], R["all_predictors"]["lts"]["coef"])
        )
        assert_allclose([ours, theirs], [solution.lts_score, R["all_predictors"]["lts"]["criterion"]], rtol=1e-6)
        assert ours < theirs

    def test_the_three_predictor_diagnostics_agree_with_statsmodels(self, solution):
        theirs, ours = sm.OLS(solution.y, solution.X_all).fit().get_influence(), solution.influence_all
        assert_allclose(ours["standardised"], theirs.resid_studentized_internal)
        assert list(ours.index[ours["standardised"].abs() > 2]) == [ours["cook"].idxmax()] == [21]

    def test_integer_weights_lose_a_small_part_and_are_named(self, lab, checks):
        def huber_weights(u, k):
            out, far = np.zeros_like(u), np.abs(u) > k
            out[~far] = 1
            out[far] = k / np.abs(u[far])
            return out

        found = verdict(lab, checks, "huber_weights", huber_weights)
        assert found.points == 1.25 and "zeros_like" in found.message

    def test_bootstrap_deviations_agree_with_r_within_monte_carlo_error(self, solution):
        reference = R["bootstrap_sd_of_ols_slope"]
        for kind, (slopes, deviation) in solution.boots["least squares"].items():
            # A deviation from B values has a relative variance of (kurtosis - 1) / 4B.
            variance = (kurtosis(slopes, fisher=False) - 1) / 4 * (1 / len(slopes) + 1 / reference["replicates"])
            assert deviation == pytest.approx(reference[kind], rel=4 * math.sqrt(variance))
        assert [len(slopes) for results in solution.boots.values() for slopes, _ in results.values()] == [1000] * 6
        assert solution.formula == pytest.approx(R["water_temp"]["ols"]["se"][1])

    def test_a_valid_bootstrap_is_almost_never_rejected(self, lab):
        """The bound that the checks file states: two exercises of two parts, each with a case for each n."""
        names = runpy.run_path(str(lab.checks))
        calls, bound = names["CALLS"], 0
        for n in names["SIZES"]:
            no_repeat = math.factorial(n) / n**n
            bound += no_repeat**calls + n ** (-calls * (n - 1)) + no_repeat ** (calls - 1) + n ** (-calls * n)
            bound += n * (1 - 1 / n) ** (calls * n)
        assert 4 * bound < 5e-8

    @pytest.mark.parametrize("name", ["paired_resample", "residual_resample"])
    def test_a_valid_bootstrap_passes_on_any_stream(self, lab, checks, namespace, name):
        for stream in STREAMS:
            for seed in range(3):
                answer = on_stream(namespace[name], np.random.Generator(stream(seed)))
                assert verdict(lab, checks, name, answer).state == "correct"

    @pytest.mark.parametrize(
        ("label", "words"),
        [
            ("rows_without_replacement", "without replacement"),
            ("residuals_without_replacement", "without replacement"),
            ("drawn_separately", "x and y separately"),
            ("x_drawn_too", "separately from y"),
            ("y_drawn_alone", "separately from x"),
            ("residual_for_paired", "as the residual bootstrap does"),
            ("paired_for_residual", "which is the paired bootstrap"),
        ],
    )
    def test_a_wrong_bootstrap_is_named_on_any_stream(self, lab, checks, namespace, label, words):
        wrong = load_known(lab.mistakes, namespace)[label]
        for stream in STREAMS:
            found = verdict(lab, checks, wrong.exercise, on_stream(wrong.answer, np.random.Generator(stream(7))))
            assert found.points == 0 and words in found.message

    def test_plain_loops_fit_the_grading_limits(self, lab, checks, namespace, solution):
        """Grading allows 60 s of CPU for a statement and 10 s for an exercise's probes. No statement makes
        more than 1,001 LMS or Huber fits, or 77 LTS fits; their cost is scaled up from three."""
        variants = load_known(ROOT / f"tests/labs/variants/{lab.name}.py", namespace)
        points, problem = (solution.x, solution.y), (solution.X, solution.y, lambda u: solution.huber_weights(u, 1.345))
        for label, inputs, fits in [
            ("lms_in_plain_loops", points, 1001),
            ("lms_scoring_every_candidate", points, 1001),
            ("lts_in_plain_loops", points, 77),
            ("normal_equations_stopping_early", problem, 1001),
        ]:
            slow = variants[label]
            assert fits * min(cpu_seconds(slow.answer, *inputs) for _ in range(3)) < 60
            assert cpu_seconds(checks.exercises[slow.exercise].observe, slow.answer, 0) < 10

    def test_the_worked_examples_are_right(self, solution):
        s, X = solution, solution.design([0, 1, 2])
        table = pd.DataFrame({"water_temp": [18, 18, 20, 20], "stack_loss": [7, 12, 15, 14]})
        assert s.widest_gap(table) == (18, 5)
        assert_allclose(s.leverage(X), [5 / 6, 1 / 3, 5 / 6])
        assert_allclose(s.cooks_distance(X, np.array([0, 3, 0])), [2.5, 0.25, 2.5])
        assert round(s.robust_scale([1, -2, 100]), 3) == 2.965
        assert_allclose(s.huber_weights(np.array([0, 1, -4]), 2), [1, 1, 0.5])
        assert_allclose(s.bisquare_weights(np.array([0, 1, -4]), 2), [1, 0.5625, 0])
        assert_allclose(s.bisquare_fit(np.ones((5, 1)), np.array([1, 2, 3, 4, 100])), [2.5])
        r = np.array([1, 2, 3, 4, 100]) - 22
        w = s.bisquare_weights(r / s.robust_scale(r), 4.685)
        assert_allclose(w.round(2), [0.95, 0.96, 0.96, 0.97, 0.47])
        assert round(s.robust_scale(r), 1) == 29.7 and round(np.average(r + 22, weights=w), 1) == 13.1
        assert s.shortest_run(np.array([9, 0, 20, 5, 6]), 3) == (7, 4)
        x, y = np.arange(5), np.array([0, 2, 2, 30, 90])
        assert_allclose([*s.lms_line(x, y), lms_criterion(x, y, (0.5, 1))], [0.5, 1, 0.25])
        assert_allclose([*s.lts_line(x, y), lts_criterion(x, y, (1 / 3, 1))], [1 / 3, 1, 2 / 3])

    def test_answer_1_follows_from_the_output(self, solution):
        days = solution.influence
        first, second = days.loc[1], days.loc[2]
        assert_allclose([first["leverage"], second["leverage"]], days["leverage"].max())
        assert 2.7 < first["residual"] / second["residual"] < 3 and 7 < first["cook"] / second["cook"] < 8
        assert days["cook"].idxmax() == 1 and first["cook"] < 0.5 and round(first["slope_without"], 1) == 2.5
        positive = (days["residual"] > 0).groupby(np.digitize(solution.x, [19, 25])).mean()
        assert positive[0] > 0.5 > positive[1] and positive[2] == 1 and days["standardised"].abs().max() < 2

    def test_answer_2_follows_from_the_output(self, solution):
        table = solution.weight_table
        huber, bisquare = table["Huber", "weight"], table["bisquare", "weight"]
        assert list(huber.index[huber < 1]) == [1, 3, 9] and huber.min() > 0.8 and bisquare.min() > 0.7
        scale = solution.robust_scale(table["Huber", "residual"])
        assert scale > 5 and table["Huber", "residual"].abs().max() < 2 * scale
        bad_y, bad_x = solution.typo_fits.values()
        assert bad_y["least squares"][1] < 0.5 and abs(bad_y["Huber"][1] - solution.fits["Huber"][1]) < 0.1
        r = solution.y_typo - solution.X @ bad_y["bisquare"]
        assert list(np.flatnonzero(solution.bisquare_weights(r / solution.robust_scale(r), 4.685) == 0)) == [11]
        X = solution.design(solution.x_typo)
        assert solution.leverage(X)[11] > 0.9
        for line in bad_x.values():
            r = solution.y - X @ line
            assert abs(line[1]) < 0.2 and abs(r[11]) < 1.345 * solution.robust_scale(r)

    def test_answer_3_follows_from_the_output(self, solution):
        air = solution.plant["air_flow"].to_numpy()
        for name in "LMS", "LTS":
            r = solution.y - solution.X @ solution.lines[name]
            assert solution.lines[name][1] == solution.mistyped[name][1] == 1
            *middling, fast = np.sort(air[np.argsort(abs(r))[:11]])
            assert set(middling) == {56, 58, 62} and fast == air[20] == np.sort(air)[-4] == 70
            assert list(r[air > 70] > 10) == [True] * 3 and list(r[air == 50] < -4) == [True] * 5
        assert np.corrcoef(air, solution.x)[0, 1] > 0.7
        winners = solution.comparison[["squares", "LMS", "LTS"]].idxmin()
        assert list(winners) == ["least squares", "LMS", "LTS"]
        sizes = solution.scaled.abs()
        flags = [list(sizes.index[sizes[name] > 2.5]) for name in sizes]
        assert flags == [[21], [4, 21], [4, 21], [1, 2, 3, 4, 13, 21]]
        assert sizes.loc[21, "least squares"] < 2.6 and sizes.loc[[1, 3, 4, 21], "LTS"].min() > 9
        assert round(solution.scales["least squares"] / solution.scales["LTS"]) == 3

    def test_answer_4_follows_from_the_output(self, solution):
        ls, huber, lms = ([deviation for _, deviation in results.values()] for results in solution.boots.values())
        assert abs(ls[1] - solution.formula) < abs(ls[0] - solution.formula)
        assert ls[0] < huber[0] < 1.6 * ls[0] and 2.3 < lms[0] / ls[0] < 3.7 and lms[1] < lms[0] / 2
        assert np.mean(abs(solution.boots["LMS"]["paired"][0] - 1) < 0.1) > 0.25

    def test_answer_5_follows_from_the_output(self, solution):
        tuning = pd.DataFrame(solution.tuning).T.set_axis(["efficiency", "slope"], axis="columns")
        for table, usual in (tuning.loc["Huber"], 1.345), (tuning.loc["bisquare"], 4.685):
            assert table.loc[usual, "efficiency"] == pytest.approx(0.95, abs=5e-4)
            assert abs(table.loc[usual, "slope"] - solution.ls_coef[1]) < 0.2
            assert table["efficiency"].iloc[0] < 0.75 and table["slope"].iloc[-1] < 0.6
        assert tuning.loc["bisquare"].loc[2, "slope"] < 2
        bad_y, bad_x = solution.median_errors(1), solution.median_errors(0)
        assert_allclose(bad_y["least squares"][1:] / bad_y.index[1:], 3, rtol=0.25)
        assert bad_y.loc[1, "Huber"] < bad_y.loc[3, "Huber"] < bad_y.loc[5, "Huber"] < 3
        assert bad_y.loc[5, "bisquare"] < 1 and bad_y.loc[7, ["Huber", "bisquare"]].min() > 15
        assert bad_x.loc[1, ["least squares", "Huber", "bisquare"]].min() > 7
        for errors in bad_y, bad_x:
            assert errors.loc[:9, ["LMS", "LTS"]].max(axis=None) < 2 and errors.loc[12, ["LMS", "LTS"]].min() > 7
            assert errors.loc[0, "LTS"] > 2 * errors.loc[0, "least squares"]
