import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lab_standard import LabStandard, r_values
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression

from labkit_teach.questions import questions


class TestLab03(LabStandard):
    name = "lab03_maximum_likelihood"

    def test_fit_agrees_with_r(self, solution):
        s, r = solution, r_values("biopsy")
        assert len(s.y) == r["rows"] == 683
        assert_allclose(s.beta_hat, list(r["coef"].values()), rtol=1e-6)
        assert_allclose(s.se_hat, list(r["se"].values()), rtol=1e-6)
        assert_allclose(s.deviance_and_aic(s.beta_hat, s.X, s.y), [r["deviance"], r["aic"]], rtol=1e-8)
        assert_allclose(s.quality(s.X[:, 0])["deviance"], r["null_deviance"], rtol=1e-8)
        assert_allclose(s.vif(s.X), [r["vif"][name] for name in s.features], rtol=1e-8)

    def test_derivatives_and_intervals_agree_with_statsmodels(self, solution):
        s, model = solution, sm.Logit(solution.y, solution.X)
        beta = s.beta_hat / 2
        assert_allclose(s.log_likelihood(beta, s.X, s.y), model.loglike(beta))
        assert_allclose(s.likelihood_gradient(beta, s.X, s.y), model.score(beta))
        assert_allclose(s.information(beta, s.X), -model.hessian(beta))
        result = model.fit(disp=False)
        intervals = result.conf_int(alpha=chi2.sf(1.96**2, 1))
        assert_allclose(s.odds_ratios(s.beta_hat, s.se_hat), np.exp(np.c_[result.params, intervals]), rtol=1e-6)
        dummies = pd.get_dummies(pd.Categorical(s.band, ["low", "middle", "high"]), drop_first=True)
        assert_allclose(s.codings["in three bands"], dummies.to_numpy(float))

    def test_descent_reaches_the_same_maximum(self, solution):
        s, centred = solution, solution.X_clump - [0, 5]
        assert_allclose(s.gradient_descent(centred, s.y, 0.003, 2000, 1e-8)[-1], s.fit(centred, s.y), atol=1e-6)

    def test_penalised_fits_agree_with_scikit_learn(self, solution):
        s = solution
        for X, y in (s.X_iris, s.y_iris), (s.X[s.samples[0]], s.y[s.samples[0]]):
            for penalty in 0.01, 1, 100:
                theirs = LogisticRegression(alpha=penalty, solver="newton-cholesky", tol=1e-13).fit(X[:, 1:], y)
                ours = s.penalised_newton(X, y, penalty, 50, 1e-10)[-1]
                assert_allclose(ours, np.append(theirs.intercept_, theirs.coef_), atol=1e-6)

    def test_worked_examples_in_the_stubs(self, solution):
        s, X, y = solution, np.array([[1.0, 0], [1, 2]]), np.array([0, 1])
        zero, slope = np.zeros(2), np.array([0.0, 1])
        table = pd.DataFrame({"score": [5, np.nan, 8], "diagnosis": ["benign", "benign", "malignant"]})
        for got, stated in [
            (np.column_stack(s.prepare(table)), [[1, 5, 0], [1, 8, 1]]),
            (s.log_likelihood(slope, X, y), -0.820),
            (s.likelihood_gradient(zero, X, y), [0, 1]),
            (s.gradient_descent(X, y, 0.5, 1, 0), [[0, 0], [0, 0.5]]),
            (s.information(zero, X), [[0.5, 0.5], [0.5, 1]]),
            (s.newton(X, y, 1, 0), [[0, 0], [-2, 2]]),
            (s.standard_errors(zero, X), [2, 1.414]),
            (s.odds_ratios(slope, np.array([1, 0.5])), [[1, 0.141, 7.099], [2.718, 1.020, 7.243]]),
            (s.deviance_and_aic(slope, X, y), [1.640, 5.640]),
            (s.indicators(np.array(["b", "c", "a"]), ["c", "b", "a"]), [[1, 0], [0, 0], [0, 1]]),
            (s.vif(np.array([[1.0, 0, 0], [1, 1, 2], [1, 2, 1]])), [1.333, 1.333]),
            (s.penalised_newton(X, y, 0.5, 1, 0), [[0, 0], [-1, 1]]),
        ]:
            assert_allclose(got, stated, atol=5e-4)

    def test_sittings_assumptions_and_descent_are_laid_out(self, lab, checks):
        text = "\n".join(cell.source for cell in lab.cells)
        first, second = text.split("### End of the first sitting")
        assert re.findall(r'lab\.check\("(\w+)"', first) == list(checks.exercises)[:10]
        assert re.findall(r"### Assumption (\d)", second) == list("1234567")
        asked = " ".join(question.text for question in questions(lab.cells).values())
        topics = (
            "Specification",
            "Linearity",
            "Independence",
            "Collinearity",
            "Influence",
            "Events",
            "Measurement error",
        )
        assert [topic for topic in topics if f"*{topic}.*" not in asked] == []
        assert "gradient_descent" in checks.exercises

    def test_answer_1_least_squares(self, solution):
        s = solution
        assert s.below + s.above == 232
        assert round(s.share_right(s.line_values, s.y), 2) == 0.96
        assert 0.96 < s.share_right(s.p_hat, s.y) < 0.97
        before, after = s.lines.values()
        assert [round(s.share_right(s.X_clump @ b, s.y), 2) for b in (before, after)] == [0.86, 0.65]
        assert before @ [1, 200] > 20 and np.max(s.X_clump @ after) < 0.5
        assert_allclose(*s.curves.values(), atol=1e-9)

    def test_answer_2_curvature(self, solution):
        s = solution
        newton, *descents = s.gaps.values()
        assert len(newton) < 10 and np.all(np.diff(np.log(newton[:7]), 2)[1:] < 0)
        assert all(len(gaps) == 2000 and min(gaps) > 1 for gaps in descents)
        assert [bool(np.any(np.diff(gaps[1000:]) > 0)) for gaps in descents] == [False, False, True]
        assert s.curvatures[-1] / s.curvatures[0] > 2000
        assert 0.0005 < 2 / s.curvatures[-1] < 0.005
        assert np.linalg.eigvalsh(s.information(s.beta_zero, s.X))[-1] > 2 / 0.0005 and np.diff(descents[1]).max() > 0
        assert s.ratios.loc["clump_thickness"].round(1).tolist() == [1.7, 1.3, 2.3]
        assert s.ratios.loc["mitoses"].round(1).tolist() == [1.7, 0.9, 3.3]
        assert s.se_hat[-1] > 2 * s.se_hat[1]

    def test_answer_3_specification_linearity_and_independence(self, solution):
        s = solution
        gains = s.full_aic - s.products
        assert (len(gains), sum(gains > 0), sum(gains > 2)) == (36, 8, 3) and 4.5 < gains.max() < 5
        assert np.round(36 * chi2.sf([2, 4], 1)).tolist() == [6, 2]
        assert s.logits[4] - s.logits[1] > 4 and abs(s.logits[10] - s.logits[4]) < 2
        number, bands = s.coding_aic.values()
        assert bands[0] < number[0] - 50
        assert bands[1] > number[1] and min(s.squares) > -0.1
        assert_allclose(s.beta_twice, s.beta_hat, atol=1e-9)
        assert_allclose(s.se_twice * np.sqrt(2), s.se_hat)
        assert [sum(s.y == label) - len(np.unique(s.X[s.y == label], axis=0)) for label in (0, 1)] == [231, 3]

    def test_answer_4_collinearity_influence_events_and_error(self, solution):
        s = solution
        assert s.kept == [0, 1, 3, 4, 6, 7, 8, 9]
        assert s.collinearity[["VIF", "odds ratio alone"]].idxmax().tolist() == ["cell_size_uniformity"] * 2
        assert s.collinearity.loc["cell_size_uniformity"].tolist() == pytest.approx([7.2, 4.9, 1], abs=0.05)
        assert (s.collinearity["VIF"] > 5).sum() == 2

        # The 40 suspects hold the five most influential of all the cases.
        shifts = pd.Series([abs(s.without_case(i)["shift (se)"]) for i in range(len(s.y))]).nlargest(5)
        assert shifts.between(0.5, 1).all() and set(shifts.index) <= set(s.suspects)
        assert s.suspects[0] in shifts.index and s.y[s.suspects[0]] == 0 and s.p_hat[s.suspects[0]] > 0.99

        assert 26 < s.y.sum() / 9 < 27
        many, ten, four = (np.mean(~(abs(fits - s.beta_hat[1]) < 0.5)) for fits in s.studies.values())
        assert many == 0 and ten > 0.25 and four > 0.75
        assert np.all(np.diff(s.drift.loc["clump_thickness"]) < 0)
        assert np.all(np.diff(s.drift.loc["cell_shape_uniformity"]) > 0)

    def test_answer_5_separation_and_the_penalty(self, solution):
        s = solution
        assert np.array_equal(s.y_iris, s.iris["species"] == "versicolor")
        descent, newton = s.descent_path, s.newton_path
        assert len(descent) == 2001 and np.ptp(np.linalg.norm(descent[20:], axis=1)) < 0.02
        assert s.share_right(expit(s.X_iris @ descent[-1]), s.y_iris) == 1
        assert len(newton) < 51 and np.all(np.diff(np.linalg.norm(newton, axis=1)) > 0.9)
        stretched = [s.log_likelihood(factor * descent[-1], s.X_iris, s.y_iris) for factor in (0.5, 1, 1.5, 2)]
        assert np.all(np.diff(stretched) > 0) and max(stretched) < 0
        *_, before, last = s.penalised_newton(s.X_iris, s.y_iris, 1e-6, 50, 1e-12)
        assert np.linalg.norm(last - before) < 0.01 and np.linalg.norm(last) > s.iris_table["length of β"].max()
        table = s.iris_table
        assert (table["accuracy"] == 1).all() and table["last move"].max() < 0.001
        assert table["length of β"].is_monotonic_decreasing and table["lowest P(true species)"].is_monotonic_decreasing
        own, unseen = s.tuning["own rows"], s.tuning["rows left out"]
        assert own.is_monotonic_increasing and unseen.nsmallest(2).index.tolist() == [10, 1]
        assert own[0.001] < 0.02 and unseen[0.001] > 0.5 and min(own[1000], unseen[1000]) > 3 * unseen[10]

    def test_the_parabola_reaches_the_top_from_0_and_overshoots_from_the_right(self, solution):
        s, one = solution, solution.X_one
        assert s.newton(one, s.y, 3, 0)[:, 0].round(1).tolist() == [0, 0.5, 0.7, 0.9]
        start = np.array([1.6])
        landing = start + s.likelihood_gradient(start, one, s.y) / s.information(start, one)[0]
        assert s.log_likelihood(landing, one, s.y) < s.log_likelihood(start, one, s.y)

    def test_the_peak_is_as_wide_as_the_text_says(self, solution):
        s = solution
        top = s.fit(s.X_one, s.y)
        (se,), (few,) = s.standard_errors(top, s.X_one), s.standard_errors(s.fit(s.X_one[:70], s.y[:70]), s.X_one[:70])
        assert (round(se**-2), round(se, 2), round(few / se)) == (212, 0.07, 3)
        below, peak, above = (s.log_likelihood(top + move, s.X_one, s.y) for move in (-se, 0, se))
        assert np.exp([below - peak, above - peak]).round(1).tolist() == [0.6, 0.6]

    @pytest.mark.parametrize("eps", [1e-5, 1e-7, 1e-15])
    def test_a_guarded_logarithm_is_named_and_keeps_most_points(self, verdict_on, eps):
        def log_likelihood(beta, X, y):
            p = expit(X @ beta)
            return np.sum(y * np.log(p + eps) + (1 - y) * np.log(1 - p + eps))

        verdict = verdict_on("log_likelihood", log_likelihood)
        assert verdict.points == 1.5 and "Clipping" in verdict.message

    def test_answers_that_would_break_a_later_cell_get_advice(self, solution, verdict_on):
        def overflowing(beta, X, y):
            return X.T @ (y - np.exp(X @ beta) / (1 + np.exp(X @ beta)))

        for name, answer, points, advice in [
            ("likelihood_gradient", overflowing, 1, "stay finite"),
            ("newton", lambda *inputs: solution.newton(*inputs)[:, :, None], 3, "flat array"),
            ("information", lambda beta, X: solution.information(beta, X).astype(X.dtype), 2, "whole numbers"),
        ]:
            verdict = verdict_on(name, answer)
            assert verdict.points == points and advice in verdict.message
