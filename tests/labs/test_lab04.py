import numpy as np
import pytest
import statsmodels.api as sm
from lab_standard import LabStandard, r_values
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn import metrics


class TestLab04(LabStandard):
    name = "lab04_thresholds_and_roc"

    def test_scores_auc_and_youden_point_agree_with_r(self, solution):
        s, r = solution, r_values("biopsy")
        full = s.models["full"]
        assert len(s.y) == r["rows"]
        assert_allclose(full, expit(sm.add_constant(s.inputs["full"]) @ list(r["coef"].values())), atol=1e-6)
        assert_allclose([s.auc(s.y, full), s.ranking_probability(s.y, full)], r["auc"], atol=1e-9)
        tp, fn, fp, tn = s.outcome_counts(s.y, full, s.youden_threshold(s.y, full))
        assert {"sensitivity": tp / (tp + fn), "specificity": tn / (tn + fp)} == pytest.approx(r["youden"], abs=1e-9)

    @pytest.mark.parametrize("name", ["full", "weak"])
    def test_refit_and_curves_agree_with_the_libraries(self, solution, name):
        s, y, scores = solution, solution.y, solution.models[name]
        A = sm.add_constant(s.inputs[name])
        theirs = sm.Logit(y[s.train], A[s.train]).fit(disp=0).predict(A)
        assert_allclose(s.fitted_scores(s.inputs[name], y, s.train), theirs, atol=1e-6)
        assert len(np.unique(scores)) == len(np.unique(A, axis=0))
        assert_allclose(s.roc_curve(y, scores), metrics.roc_curve(y, scores, drop_intermediate=False))
        assert_allclose(s.pr_curve(y, scores), [part[-2::-1] for part in metrics.precision_recall_curve(y, scores)[:2]])
        assert_allclose(s.areas[name][:2], metrics.roc_auc_score(y, scores))
        for t in 0.3, 0.5, 0.7:
            theirs = metrics.precision_recall_fscore_support(y, scores >= t, average="binary")[:2]
            assert_allclose(s.precision_recall(y, scores, t), theirs)

    def test_worked_examples_hold(self, solution):
        s, a = solution, np.array
        y, scores = a([1, 1, 1, 0]), a([0.9, 0.5, 0.2, 0.1])
        assert s.outcome_counts(y, scores, 0.5) == (2, 1, 0, 1) and s.precision_recall(y, scores, 0.5) == (1, 2 / 3)
        y, scores = a([1, 0, 1, 0]), a([0.6, 0.2, 0.9, 0.6])
        assert_allclose(s.roc_curve(y, scores), [[0, 0, 0.5, 1], [0, 0.5, 1, 1], [np.inf, 0.9, 0.6, 0.2]])
        assert_allclose(s.steps.T, s.roc_curve(y, scores)[:2])
        assert s.auc(y, scores) == s.ranking_probability(y, scores) == 0.875
        assert_allclose(s.pr_curve(y, scores), [[1, 2 / 3, 0.5], [0.5, 1, 1]])
        y, scores = a([1, 1, 0, 0]), a([0.9, 0.3, 0.6, 0.2])
        assert s.mean_cost(y, scores, 0.5, 10, 1) == 2.75 and s.cheapest_threshold(y, scores, 10, 1) == 0.3
        assert s.youden_threshold(y, a([0.9, 0.6, 0.4, 0.2])) == 0.6

    def test_answer_1_follows_from_the_three_thresholds(self, solution):
        rows = solution.settings
        for name in solution.models:
            low, middle, high = (rows[name, t] for t in (0.3, 0.5, 0.7))
            assert low["precision"] < middle["precision"] < high["precision"]
            assert low["recall"] > middle["recall"] > high["recall"]
            assert (low["recall"] - high["recall"] > 0.2) == (name == "weak")
        low, middle, baseline = rows["weak", 0.3], rows["weak", 0.5], rows["baseline", np.inf]
        assert middle["accuracy"] > low["accuracy"] and middle["misses"] > 2 * low["misses"]
        assert baseline["recall"] == 0 and round(baseline["accuracy"], 2) == 0.65
        assert baseline["accuracy"] == pytest.approx(solution.baseline_accuracy(solution.biopsies))

    def test_answers_2_and_3_follow_from_the_tampered_scores(self, solution):
        full, powered, weak, above, below = table = np.array(list(solution.areas.values()))
        assert_allclose(table[:, 0], table[:, 1])
        assert round(weak[0], 2) == 0.91 and round(above[0] - below[0], 2) == 0.06
        assert_allclose([weak[0], full[0]], [(above[0] + below[0]) / 2, powered[0]])
        assert powered[2] < full[2] - 0.1
        ours, rare = np.array(list(solution.clinics.values()))
        assert_allclose(ours[[1, 3]], rare[[1, 3]])
        assert ours[2] > 0.95 and 0.5 < rare[2] < 0.56

    def test_answer_4_follows_from_the_prices(self, solution):
        s = solution
        _, thresholds, misses, alarms = np.transpose([list(row.values()) for row in s.choices.values()])
        assert np.all(np.diff(thresholds) <= 0) and 3 <= len(set(thresholds)) < len(thresholds)
        assert np.all(np.diff(misses) <= 0) and np.all(np.diff(alarms) >= 0)
        assert alarms[-1] - alarms[1] >= 3 * (misses[1] - misses[-1]) > 0
        assert 1 < s.class_ratio < 2
        held = s.y_val, s.scores_val
        assert s.youden_threshold(*held) == s.cheapest_threshold(*held, s.class_ratio, 1)

    def test_answer_5_follows_from_the_splits(self, solution):
        s = solution
        assert sorted([*s.train, *s.validation, *s.test]) == list(range(683))
        costs = s.splits.groupby(["threshold", "rows"], sort=False)["cost"]
        chosen_on, judged_on, *fixed = costs.mean()
        assert judged_on > 2 * chosen_on and abs(fixed[0] - fixed[1]) < 0.02
        assert 0.4 < judged_on / fixed[1] < 0.6
        assert_allclose([judged_on, costs.std()["chosen", "test"]], [0.10, 0.07], atol=0.005)
        validation_cost, test_cost, *_ = s.costs_of_split(s.validation, s.test)["cost"]
        assert test_cost < validation_cost and s.choices[10]["cheapest threshold"] in s.scores_val[s.y_val == 1]

    def test_answer_5_is_right_that_misses_cause_the_variation(self, solution):
        s, rng, errors = solution, np.random.RandomState(0), []
        for _ in range(20):
            choosing, judging = np.split(rng.permutation(s.held_out), 2)
            chosen = s.cheapest_threshold(s.y[choosing], s.refitted[choosing], 10, 1)
            errors.append(s.outcome_counts(s.y[judging], s.refitted[judging], chosen)[1:3])
        misses, alarms = np.std(errors, axis=0)
        assert 10 * misses > 3 * alarms and s.choices[10]["false alarms"] == 10

    def test_stepping_through_ties_costs_one_part_and_is_named(self, verdict_on):
        def roc_curve(y, scores):
            ranked, labels = np.transpose(sorted(zip(scores, y), reverse=True))
            rates = [np.r_[0, np.cumsum(labels == k) / np.sum(labels == k)] for k in (0, 1)]
            return *rates, np.r_[np.inf, ranked]

        verdict = verdict_on("roc_curve", roc_curve)
        assert (verdict.points, verdict.mistakes) == (3, ["row_by_row"])

    def test_the_predictions_hold(self, solution):
        s, weak = solution, solution.models["weak"]
        assert s.auc(s.y, 1 - weak) == pytest.approx(1 - s.auc(s.y, weak))
        assert_allclose(s.precision_recall(s.y, weak, weak.min()), [0.35, 1], atol=0.001)
        assert s.choices[3]["t*"] == 0.25
