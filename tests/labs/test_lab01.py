import re

import numpy as np
import pytest
from lab_standard import LabStandard
from numpy.testing import assert_allclose
from sklearn import linear_model, metrics, model_selection, pipeline, preprocessing

from labkit.checking.judging import judge
from labkit.checking.keys import load_key


class TestLab01(LabStandard):
    name = "lab01_fitting_and_overfitting"

    def test_reproduces_the_published_figures(self, solution):
        s = solution
        assert s.column_mean(s.iris, "sepal_length") == pytest.approx(5.8433, abs=5e-5)
        assert_allclose([s.rmse(s.y_train, s.x_train), s.rmse(s.y_test, s.x_test)], [1.1061, 0.9869], atol=5e-5)
        assert_allclose(s.line, [1.02568, 0.68403], atol=5e-6)
        assert_allclose([s.errors[1], s.errors[10]], [[0.2719, 0.3043], [0.2544, 0.2532]], atol=5e-5)
        assert np.abs(s.in_raw_x).max() == pytest.approx(3.35e8, rel=0.01)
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
        assert_allclose(s.validated[degree], -scores.mean(), rtol=1e-6)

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
        five = np.array([5.0])
        assert_allclose([s.predict(s.line, five), s.predict(s.curve, s.rescale(five))], [[4.4], [9.3]], atol=0.05)
        assert list(np.sort(s.x_train)[:2]) == [4.9, 5.6] and s.x_test.min() == 5.8 and s.x.max() == 7.9
        assert s.y[s.x <= 5.6].max() < 5 and s.y.max() < 7

    def test_answer_3_follows_from_the_random_splits(self, solution):
        line, curve = solution.line_errors, solution.curve_errors
        assert 2 * line.min() < line.max() < 1
        assert 0 < np.max(line - curve) < 0.1
        assert curve.max() > 1000 and 0.3 < np.mean(curve > 1) < 0.37
        assert curve[solution.lone].min() > 1

    def test_answer_4_follows_from_the_folds(self, solution):
        training, validated, wins = solution.training, solution.validated, solution.wins
        assert np.all(np.diff(training) < 0) and min(training[0], validated[0]) > 1.5 * validated[1]
        assert validated.argmin() == 1 and validated[1:5].max() < 0.35 and validated[10] > 100 * validated[1]
        assert np.all(validated[5:] > 3 * training[5:])
        assert abs(validated[1] - validated[2]) < 0.01
        assert wins[1] > wins.sum() / 2 and wins[2] > (wins.sum() - wins[1]) / 2 and not wins[4:].any()

    def test_the_mistake_that_students_are_asked_to_make_is_named(self, lab, checks):
        exercise, key = checks.exercises["column_mean"], load_key(lab.public_key)
        seen = exercise.observe(lambda flowers, column: sum(flowers[column]), key["seed"])
        assert "the column's sum" in judge(exercise, key, seen, {}).message

    def test_the_recap_runs(self, lab, namespace, capsys):
        (snippet,) = re.findall(r"(?s)```python\n(.*?)```", lab.cells[-2].source)
        exec(snippet, dict(namespace))
        assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(namespace["validated"][2])
