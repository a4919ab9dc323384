import numpy as np
import pytest
from flow_conclusions import assert_conclusions
from lab_standard import LabStandard
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn import linear_model, metrics, preprocessing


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
        ours, theirs = solution.train(X, y, 1, 2000), linear_model.LogisticRegression(alpha=0, tol=1e-12).fit(X, y)
        assert_allclose(np.append(ours.w, ours.b), np.append(theirs.coef_, theirs.intercept_), atol=1e-6)
        predicted = ours.predict(X)
        matrix = solution.confusion_matrix(y, predicted)
        assert_allclose(matrix, metrics.confusion_matrix(y, theirs.predict(X), labels=[1, -1]))
        assert_allclose(solution.accuracy(matrix), metrics.accuracy_score(y, predicted))
        each = np.transpose(metrics.precision_recall_fscore_support(y, predicted, labels=[1, -1], average=None)[:3])
        macro = metrics.precision_recall_fscore_support(y, predicted, average="macro")[:3]
        assert_allclose(solution.class_scores(matrix), [*each, macro])
        scaled = preprocessing.StandardScaler().fit(X[:50]).transform(X[50:])
        assert_allclose(solution.standardise(X[:50], X[50:])[1], scaled)

    def test_model_answers_follow_from_the_shipped_flows(self, solution):
        assert_conclusions(solution, long_run=0.70)

    def test_the_zero_one_gradient_is_named(self, verdict_on):
        def gradient(w, b, X, y):
            error = 1 / (1 + np.exp(-(X @ w + b))) - y
            return (error[:, None] * X).mean(axis=0), error.mean()

        assert "for 0/1 labels only" in verdict_on("gradient", gradient).message

    @pytest.mark.parametrize("eps", [1e-5, 1e-7, 1e-15])
    def test_a_guarded_logarithm_is_named_and_keeps_most_points(self, verdict_on, eps):
        for guard in lambda p: p + eps, lambda p: np.clip(p, eps, 1 - eps):
            verdict = verdict_on("logistic_loss", lambda w, b, X, y, g=guard: -np.log(g(expit(y * (X @ w + b)))).mean())
            assert verdict.points == 2.5 and "Clipping" in verdict.message

    def test_stated_special_cases_cost_a_small_share(self, solution, verdict_on):
        class Strict(solution.LogisticRegression):
            def predict(self, X):
                return [1 if p > 0.5 else -1 for p in expit(np.atleast_2d(X) @ self.w + self.b)]

        def sigmoid(z):
            result = np.zeros_like(z)
            result[...] = expit(z)
            return result

        tie, integers = verdict_on("LogisticRegression", Strict), verdict_on("sigmoid", sigmoid)
        assert tie.points == 4.75 and "exactly 0" in tie.message
        assert integers.points == 1.75 and "integer type" in integers.message

    def test_a_gradient_that_overflows_gets_advice(self, verdict_on):
        def gradient(w, b, X, y):
            e = np.exp(-y * (X @ w + b))
            r = -y * e / (1 + e)
            return np.array([np.mean(r * column) for column in X.T]), r.mean()

        verdict = verdict_on("gradient", gradient)
        assert verdict.points == 3 and "overflows" in verdict.message
