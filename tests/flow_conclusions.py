"""What lab 2's model answers say. It must hold on the synthetic flows and on the real ones."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit


def assert_conclusions(solution, long_run):
    """`long_run` is the mean of 800 grouped splits that Answer 3 quotes for these flows."""
    youtube, google, _ = solution.class_scores(solution.raw_matrix)
    assert youtube[0] > google[0] and google[1] > youtube[1]
    assert min(solution.losses(solution.raw_model, solution.X, solution.y)[1:]) > 100
    lucky = solution.accuracy(solution.raw_matrix)
    for n in 99, 101:
        assert np.mean(solution.train(solution.X, solution.y, 0.1, n).predict(solution.X) == solution.y) < lucky - 0.05
    raw, scaled, logged, grouped = (runs["test"] for _, runs in solution.results.groupby("set_up", sort=False))
    assert raw.std() > 0.05 and scaled.std() < 0.01 and logged.std() < 0.01 and grouped.std() > 0.1
    assert lucky - 0.05 < scaled.mean() < lucky and logged.mean() > scaled.mean() + 0.05
    assert grouped.mean() < logged.mean() and round(grouped.sem(), 2) == 0.03
    assert round(solution.results["baseline"][grouped.index].mean(), 1) == 0.6
    assert mean_over_grouped_splits(solution, 150) == pytest.approx(long_run, abs=0.02)  # two standard errors
    assert set(solution.y[-6000:]) == {1}
    assert 0.37 < solution.count_repeats(solution.flows) / 20_000 < 0.43
    assert 0.22 < solution.flows.value_counts().head(3).sum() / 20_000 < 0.28
    curves = {rate: loss_curve(solution, rate) for rate in (0.01, 0.1, 1, 2, 10)}
    assert all(np.diff(curves[rate]).max() < 1e-12 for rate in (0.01, 0.1, 1, 2)) and np.median(curves[10]) > np.log(2)
    assert max(curves[0.1][-1], curves[1][20]) < curves[1][-1] + 0.01 < curves[0.01][-1] - 0.05
    assert solution.test_accuracy[1] > max(solution.test_accuracy.values()) - 0.015
    assert solution.last_loss[300] - solution.last_loss[1000] < 0.003
    ours = solution.train(solution.Z_train, solution.y[~solution.test], 1, 1000)
    assert_allclose(ours.w, solution.library_model.coef_[0], atol=0.02)


def loss_curve(s, rate):
    labels = s.y[~s.test]
    return s.losses(s.train(s.Z_train, labels, rate), s.Z_train, labels)


def mean_over_grouped_splits(s, count):
    """The lab's grouped experiment. Each different row is used once, with a weight, which is much faster."""
    table = pd.DataFrame(np.log1p(s.X)).assign(y=s.y, group=s.group).value_counts().reset_index()
    X, (y, group, copies) = table.iloc[:, :-3].to_numpy(), table.iloc[:, -3:].to_numpy().T
    rng, accuracies = np.random.RandomState(0), []
    for _ in range(count):
        test = (rng.rand(group.max() + 1) < 0.3)[group]
        shares = copies[~test] / copies[~test].sum()
        centred = X - shares @ X[~test]
        signed = y[:, None] * np.c_[centred / np.sqrt(shares @ centred[~test] ** 2), np.ones(len(X))]
        training, w = signed[~test], np.zeros(signed.shape[1])
        for _ in range(100):
            w += 0.1 * (shares * expit(-training @ w)) @ training
        accuracies.append(np.average(signed[test] @ w > 0, weights=copies[test]))
    return np.mean(accuracies)
