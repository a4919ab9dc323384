import numpy as np
import pytest
from lab_standard import LabStandard, r_values
from numpy.testing import assert_allclose
from scipy import optimize, special
from sklearn import linear_model, metrics, model_selection

from labkit.checking.judging import judge
from labkit.checking.keys import load_key


def library_model(n, penalty):
    return linear_model.LogisticRegression(alpha=n * penalty, solver="newton-cholesky", tol=1e-10)


class TestLab05(LabStandard):
    name = "lab05_multinomial_regression"

    def test_softmax_loss_and_gradient_agree_with_the_libraries(self, solution):
        rng = np.random.RandomState(0)
        scores = 500 * rng.normal(size=(50, 4))
        assert_allclose(solution.softmax(scores), special.softmax(scores, axis=1), rtol=1e-12)
        X, y, theta = solution.X, solution.y, 0.3 * rng.normal(size=15)
        W, b = solution.unpack(theta)
        assert_allclose(solution.cross_entropy(W, b, X, y, 0), metrics.log_loss(y, special.softmax(X @ W + b, axis=1)))
        differences = optimize.approx_fprime(theta, solution.loss, 1e-8, X, y, 0.3)
        assert_allclose(solution.slope(theta, X, y, 0.3), differences, atol=1e-6)

    def test_both_fits_agree_with_scikit_learn(self, solution):
        X, y = solution.centred, solution.y
        theirs = library_model(150, 0.05).fit(X, y)
        for W, b in solution.gradient_descent(X, y, 3, 0.05, 1.0, 600), solution.fit(X, y, 0.05):
            assert_allclose(
                solution.baseline_form(W, b), solution.baseline_form(theirs.coef_.T, theirs.intercept_), 1e-6
            )
            assert_allclose(W, theirs.coef_.T, atol=1e-6)
            assert_allclose(solution.predict(W, b, X), theirs.predict(X))

    def test_baseline_form_agrees_with_r(self, solution):
        r = r_values("iris_multinomial")["sepal_length_only"]
        assert_allclose(solution.coefficients, r["coef"], rtol=1e-6)
        loss = solution.cross_entropy(solution.W_length, solution.b_length, solution.X[:, :1], solution.y, 0)
        assert_allclose(300 * loss, r["deviance"], rtol=1e-8)

    def test_loss_and_gradient_reproduce_the_weight_decay_of_r(self, solution):
        """R holds the baseline's coefficients at 0, and penalises the intercepts like any weight."""
        r = r_values("iris_multinomial")["sepal_decay_0.1"]
        X, y, b = np.column_stack([np.ones(150), solution.sepals]), solution.y, np.zeros(3)

        def weights(free):
            return np.column_stack([np.zeros(3), free.reshape(2, 3).T])

        def slope(free):
            return solution.gradient(weights(free), b, X, y, 0.2 / 150)[0][:, 1:].T.ravel()

        free = optimize.root(slope, np.zeros(6), tol=1e-12).x
        assert_allclose(free.reshape(2, 3), r["coef"], rtol=1e-6)
        assert np.mean(solution.predict(weights(free), b, X) == y) == pytest.approx(r["accuracy"])

    def test_scores_and_cross_validation_agree_with_scikit_learn(self, solution):
        y_true, y_pred = np.random.RandomState(0).randint(0, [[4], [3]], (2, 60))
        matrix = solution.confusion_matrix(y_true, y_pred, 4)
        assert_allclose(matrix, metrics.confusion_matrix(y_true, y_pred))
        macro = metrics.precision_recall_fscore_support(y_true, y_pred, average="macro", zero_division=0)[:3]
        assert_allclose(solution.macro_scores(matrix), macro)
        X, y, cv = (
            solution.X[solution.train],
            solution.y[solution.train],
            model_selection.PredefinedSplit(solution.folds),
        )
        for penalty in 0.00001, 0.001, 1:
            scores = model_selection.cross_val_score(library_model(84, penalty), X, y, cv=cv, scoring="neg_log_loss")
            assert_allclose(solution.search.loc[penalty, "cross-validated loss"], -scores.mean(), atol=1e-6)

    def test_worked_examples(self, solution):
        s, a, zeros = solution, np.array, np.zeros(3)
        table = s.pd.DataFrame({"x": [1, 3, 5, 4, 5, 8], "species": list("aaabbb")})
        assert s.count_overlap(table, "x", "a", "b") == 3
        assert_allclose(s.one_hot(a([2, 0]), 3), [[0, 0, 1], [1, 0, 0]])
        assert_allclose(s.softmax(a([[0, 0, np.log(2)], [1000, 1000, 0]])), [[0.25, 0.25, 0.5], [0.5, 0.5, 0]])
        losses = [s.cross_entropy(a([[0, 0, 1]]), zeros, a([[1]]), a([2]), penalty) for penalty in (0, 0.2)]
        assert_allclose(losses, [0.551, 0.651], atol=5e-4)
        slopes = a([1, 1, -2, 1 / 3, 1 / 3, -2 / 3])
        assert_allclose(np.append(*s.gradient(zeros[None], zeros, a([[3]]), a([2]), 0)), slopes)
        assert_allclose(np.append(*s.gradient_descent(a([[3]]), a([2]), 3, 0, 1, 1)), -slopes)
        assert_allclose(s.baseline_form(a([[1, 2, 4]]), a([5, 3, 0])), [[-2, 1], [-5, 3]])
        assert_allclose(s.predict(a([[-1, 0, 1]]), a([0, 1, 0]), a([[-2], [0], [2]])), [0, 1, 2])
        matrix = s.confusion_matrix([0, 1, 1, 2], [0, 2, 2, 2], 3)
        assert_allclose(matrix, [[1, 0, 0], [0, 0, 2], [0, 0, 1]])
        assert_allclose(s.macro_scores(matrix), [4 / 9, 2 / 3, 1 / 2])

    def test_answer_1_reads_the_coefficients(self, solution):
        versicolor, virginica = solution.coefficients
        intercept, slope = virginica - versicolor
        assert_allclose([np.exp(versicolor[1] / 10), -intercept / slope], [1.6, 6.2], atol=0.05)
        assert_allclose([intercept, slope], [-12.68, 2.03], atol=0.005)
        assert solution.curves["versicolor"].idxmax() == pytest.approx(5.8, abs=0.05)

    def test_answers_2_and_3_read_the_errors(self, solution):
        matrix = solution.sepal_matrix
        assert matrix[0, 0] == matrix[0].sum() == matrix[:, 0].sum() and matrix[2, 1] > matrix[1, 2]
        assert np.all(np.argmax(list(solution.overlaps.values()), axis=0) == 2)
        balanced, meadow, lazy = solution.reports.values()
        assert meadow[0] > lazy[0] == 0.9 > balanced[0] and meadow[2] == pytest.approx(balanced[2])
        assert max(lazy[1:]) < 0.334 and min(meadow[1:]) > 0.8

    def test_answer_4_reads_the_search(self, solution):
        training, validated, accuracy = (solution.search[column] for column in solution.search)
        assert solution.best == 0.001 and training.is_monotonic_increasing and accuracy.iloc[0] == 1
        assert validated[:0.001].is_monotonic_decreasing and validated[0.001:].is_monotonic_increasing
        assert np.all(np.diff([np.abs(W).max() for W, _ in solution.fits.values()]) < 0)
        assert 0.85 * np.log(3) < training[10] < validated[10] < np.log(3)
        assert round(105 * (accuracy[0.001] - accuracy[0.1])) == 1 and validated[0.1] > 4 * validated[0.001]
        assert solution.right > np.trace(solution.sepal_matrix) == 39

    def test_question_4_quotes_the_two_worst_flowers(self, solution):
        X, y, chances = solution.X[solution.train], solution.y[solution.train], []
        for held in (solution.folds == fold for fold in range(5)):
            W, b = solution.fit(X[~held], y[~held], 0.00001)
            chances.extend(solution.softmax(X[held] @ W + b)[np.arange(21), y[held]])
        assert_allclose(sorted(chances)[:2], [0.00016, 0.0013], rtol=0.04)
        costs = -np.log(sorted(chances))
        assert_allclose([costs[:2].sum() / costs.sum(), costs[2:].mean()], [0.65, 0.08], atol=0.005)

    @pytest.mark.parametrize("floor", [lambda p: p + 1e-5, lambda p: p + 1e-7, lambda p: p.clip(1e-12, 1 - 1e-12)])
    def test_a_floor_under_the_probabilities_costs_one_part_and_is_named(self, lab, checks, floor):
        def cross_entropy(W, b, X, y, penalty):
            p = special.softmax(X @ W + b, axis=1)[np.arange(len(y)), y]
            return -np.log(floor(p)).sum() / len(y) + penalty / 2 * np.sum(W**2)

        exercise = checks.exercises["cross_entropy"]
        for key in map(load_key, [lab.public_key, lab.secret_key]):
            verdict = judge(exercise, key, exercise.observe(cross_entropy, key["seed"]), {})
            assert (verdict.points, verdict.mistakes) == (2.5, ["floored_probabilities"])

    def test_a_textbook_softmax_loses_only_the_overflow_part(self, lab, checks):
        def softmax(scores):
            return [np.exp(row) / sum(np.exp(row)) for row in scores]

        exercise, key = checks.exercises["softmax"], load_key(lab.public_key)
        verdict = judge(exercise, key, exercise.observe(softmax, key["seed"]), {})
        assert verdict.points == exercise.points - 0.5 and "overflows" in verdict.message
