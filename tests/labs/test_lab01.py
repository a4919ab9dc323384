import numpy as np
import pytest
from lab_standard import LabStandard
from numpy.testing import assert_allclose
from sklearn import linear_model, metrics, model_selection, pipeline, preprocessing


class TestLab01(LabStandard):
    name = "lab01_fitting_and_overfitting"

    def test_reproduces_the_published_figures(self, solution):
        s = solution
        assert s.column_mean(s.iris, "sepal_length") == pytest.approx(5.8433, abs=5e-5)
        assert_allclose([s.rmse(s.y_train, s.x_train), s.rmse(s.y_test, s.x_test)], [1.1061, 0.9869], atol=5e-5)
        assert_allclose(s.line, [1.02568, 0.68403], atol=5e-6)
        assert_allclose([s.errors[1], s.errors[10]], [[0.2719, 0.3043], [0.2544, 0.2532]], atol=5e-5)
        curve = s.fit_polynomial(s.u_train, s.y_train, 10)
        in_raw_x = np.polynomial.Polynomial(curve, domain=[4.9, 7.9]).convert().coef
        assert np.abs(in_raw_x).max() == pytest.approx(3.35e8, rel=0.01) and np.abs(curve).max() < 200
        assert s.share_of_wins(s.curve_errors, s.line_errors) == pytest.approx(0.22, abs=0.01)

    @pytest.mark.parametrize("degree", range(11))
    def test_fit_and_cross_validation_agree_with_the_libraries(self, solution, degree):
        s = solution
        theirs = np.polynomial.Polynomial.fit(s.x_train, s.y_train, degree)
        ours = s.predict(s.fit_polynomial(s.u_train, s.y_train, degree), s.u)
        assert_allclose(ours, theirs(s.x), atol=1e-8)
        assert_allclose(s.rmse(s.y, ours), metrics.root_mean_squared_error(s.y, ours))
        model = pipeline.make_pipeline(
            preprocessing.PolynomialFeatures(degree), linear_model.LinearRegression(fit_intercept=False, tol=1e-14)
        )
        folds = model_selection.PredefinedSplit(s.folds)
        scores = model_selection.cross_val_score(
            model, s.u_train[:, None], s.y_train, cv=folds, scoring="neg_root_mean_squared_error"
        )
        assert_allclose(s.scores["cross-validation"][degree], -scores.mean(), rtol=1e-6)

    def test_worked_examples_hold(self, solution):
        s, a = solution, np.array
        assert_allclose(s.split_rows(a([10, 20, 30, 40]), a([0, 2])), [[20, 40], [10, 30]])
        assert s.rmse(a([5, 5]), a([4, 12])) == 5
        assert_allclose(s.design_matrix(a([2, 3]), 2), [[1, 2, 4], [1, 3, 9]])
        assert_allclose(s.fit_polynomial(a([0, 1, 2]), a([1, 3, 5]), 1), [1, 2])
        assert_allclose(s.predict(a([1, 2]), a([0, 10])), [1, 21])
        assert_allclose(s.holdout_errors(a([0, 1, 2]), a([0, 1, 5]), a([2]), 1), [0, 3], atol=1e-12)
        assert s.share_of_wins(a([1, 5, 2, 3]), a([2, 4, 2, 1])) == 0.25
        assert_allclose(s.cross_validation_error(a([1, 2, 3, 4]), a([0, 4, 0, 4]), a([0, 1, 0, 1]), 0), 4)

    def test_answers_1_and_2_follow_from_the_first_split(self, solution):
        s = solution
        assert 2 * s.errors[1][1] < s.rmse(s.y_test, s.y_train.mean()) < s.rmse(s.y_test, s.x_test)
        assert np.all(s.x > s.y) and np.mean(s.x - s.y) == pytest.approx(1, abs=0.1)
        five, curve = np.array([5.0]), s.fit_polynomial(s.u_train, s.y_train, 10)
        assert_allclose([s.predict(s.line, five), s.predict(curve, s.rescale(five))], [[4.4], [9.3]], atol=0.05)
        assert list(np.sort(s.x_train)[:2]) == [4.9, 5.6] and s.x_test.min() == 5.8 and s.x.max() == 7.9
        assert s.y[s.x <= 5.6].max() < 5 and s.y.max() < 7

    def test_one_degree_of_the_slider_predicts_a_negative_petal(self, solution):
        s, grid = solution, np.linspace(-1, 1, 301)
        assert [d for d in range(11) if s.predict(s.fit_polynomial(s.u_train, s.y_train, d), grid).min() < 0] == [9]

    def test_answer_3_follows_from_the_random_splits(self, solution):
        line, curve = solution.line_errors, solution.curve_errors
        assert 2 * line.min() < line.max() < 1
        assert 0 < np.max(line - curve) < 0.1
        assert curve.max() > 1000 and 0.3 < np.mean(curve > 1) < 0.37
        assert curve[np.array(solution.side) == "shortest sepal in test"].min() > 1

    def test_answer_4_follows_from_the_folds(self, solution):
        training, validated = solution.scores.to_numpy().T
        wins = np.bincount(solution.table.idxmin(axis="columns"), minlength=11)
        assert np.all(np.diff(training) < 0) and min(training[0], validated[0]) > 1.5 * validated[1]
        assert validated.argmin() == 1 and validated[1:5].max() < 0.35 and validated[10] > 100 * validated[1]
        assert np.all(validated[5:] > 3 * training[5:])
        assert abs(validated[1] - validated[2]) < 0.01
        assert wins[1] > wins.sum() / 2 and wins[2] > (wins.sum() - wins[1]) / 2 and not wins[4:].any()

    def test_the_mistake_that_students_are_asked_to_make_is_named(self, verdict_on):
        assert "the column's sum" in verdict_on("column_mean", lambda flowers, column: sum(flowers[column])).message

    def test_the_library_comparison_agrees(self, solution):
        assert -solution.library_scores.mean() == pytest.approx(solution.scores["cross-validation"][2])

    def test_a_flat_column_of_ones_costs_a_small_share(self, verdict_on):
        def design_matrix(x, degree):
            A = np.ones(x.shape)
            for j in range(degree):
                A = np.column_stack([A, x ** (j + 1)])
            return A

        verdict = verdict_on("design_matrix", design_matrix)
        assert verdict.points == 1.75 and "flat array" in verdict.message

    def test_answers_that_would_break_a_later_cell_get_advice(self, solution, verdict_on):
        s = solution
        for name, answer, points, advice in [
            ("split_rows", lambda *inputs: [list(part) for part in s.split_rows(*inputs)], 2, "is a list"),
            ("fit_polynomial", lambda *inputs: s.fit_polynomial(*inputs)[:, None], 3, "flat array"),
            ("predict", lambda *inputs: s.predict(*inputs)[:, None], 2, "flat array"),
            ("predict", lambda c, x: s.predict(c, x).astype(x.dtype), 2, "whole numbers"),
        ]:
            verdict = verdict_on(name, answer)
            assert verdict.points == points and advice in verdict.message

    def test_a_split_must_come_from_the_generator(self, verdict_on):
        def ignores_rng(n, size, rng):
            return np.sort(np.random.permutation(n)[:size])

        def never_the_last(n, size, rng):
            return np.sort(rng.permutation(n - 1)[:size])

        assert not any(verdict_on("draw_test_rows", answer).settled for answer in (ignores_rng, never_the_last))
