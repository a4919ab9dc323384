import numpy as np
import pytest
from lab_standard import LabStandard
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn import linear_model, metrics, preprocessing

from labkit.checking.judging import judge
from labkit.checking.keys import load_key


class TestLab02(LabStandard):
    name = "lab02_logistic_regression"

    @pytest.fixture
    def problem(self):
        rng = np.random.RandomState(0)
        X = rng.normal(size=(200, 4))
        return rng.normal(size=4), 0.3, X, np.where(X[:, 0] + rng.normal(size=200) > 0.4, 1, -1)

    def test_sigmoid_and_loss_agree_with_the_libraries(self, solution, problem):
        w, b, X, y = problem
        z = np.linspace(-700, 700, 1001)
        assert_allclose(solution.sigmoid(z), expit(z), rtol=1e-12)
        assert_allclose(solution.logistic_loss(*problem), metrics.log_loss(y, expit(X @ w + b)))

    def test_gradient_agrees_with_finite_differences(self, solution, problem):
        w, b, X, y = problem

        def loss(v):
            return solution.logistic_loss(v[:-1], v[-1], X, y)

        exact = np.append(*solution.gradient(*problem))
        assert_allclose(exact, approx_fprime(np.append(w, b), loss), atol=1e-6)
        assert_allclose(exact, solution.numerical_gradient(loss, np.append(w, b), 1e-5), atol=1e-9)

    def test_fit_and_scores_agree_with_scikit_learn(self, solution, problem):
        X, y = problem[2:]
        ours, theirs = solution.train(X, y, 1, 2000), linear_model.LogisticRegression(C=np.inf, tol=1e-12).fit(X, y)
        assert_allclose(np.append(ours.w, ours.b), np.append(theirs.coef_, theirs.intercept_), atol=1e-6)
        predicted = ours.predict(X)
        matrix = solution.confusion_matrix(y, predicted)
        assert_allclose(matrix, metrics.confusion_matrix(y, theirs.predict(X), labels=[1, -1]))
        assert_allclose(solution.accuracy(matrix), metrics.accuracy_score(y, predicted))
        each = np.transpose(metrics.precision_recall_fscore_support(y, predicted, labels=[1, -1])[:3])
        macro = metrics.precision_recall_fscore_support(y, predicted, average="macro")[:3]
        assert_allclose(solution.class_scores(matrix), [*each, macro])
        scaled = preprocessing.StandardScaler().fit(X[:50]).transform(X[50:])
        assert_allclose(solution.standardise(X[:50], X[50:])[1], scaled)

    def test_model_answers_follow_from_the_shipped_flows(self, solution):
        assert_conclusions(solution)

    def test_the_zero_one_gradient_is_named(self, lab, checks):
        def gradient(w, b, X, y):
            error = 1 / (1 + np.exp(-(X @ w + b))) - y
            return (error[:, None] * X).mean(axis=0), error.mean()

        exercise, key = checks.exercises["gradient"], load_key(lab.public_key)
        assert "for 0/1 labels only" in judge(exercise, key, exercise.observe(gradient, key["seed"]), {}).message


def assert_conclusions(solution):
    """What the model answers say, on whichever flows the solution ran."""
    youtube, google, _ = solution.scores
    assert youtube[0] > google[0] and google[1] > youtube[1]
    assert min(solution.raw_losses[1:]) > 100
    lucky = solution.accuracy(solution.raw_matrix)
    for n in 99, 101:
        assert np.mean(solution.train(solution.X, solution.y, 0.1, n).predict(solution.X) == solution.y) < lucky - 0.05
    raw, scaled, logged, grouped = (runs[:, 1] for runs in solution.results.values())
    assert raw.std() > 0.05 and scaled.std() < 0.01 and logged.std() < 0.01 and grouped.std() > 0.05
    assert lucky - 0.05 < scaled.mean() < lucky and logged.mean() > scaled.mean() + 0.05
    assert grouped.mean() < logged.mean() - 0.03
    assert 0.37 < solution.count_repeats(solution.flows) / 20_000 < 0.43
    assert 0.22 < solution.flows.value_counts().head(3).sum() / 20_000 < 0.28
    assert np.all(np.diff(solution.curves["rate 1"]) < 1e-12) and np.median(solution.curves["rate 10"]) > np.log(2)
    rows = solution.rows
    assert rows[1]["test accuracy"] > max(row["test accuracy"] for row in rows.values()) - 0.015
    assert rows[300]["training loss"] - rows[1000]["training loss"] < 0.003
