"""The synthetic flows are reproducible, hold no real row, and teach what the real flows teach."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.model_selection import GroupShuffleSplit, ShuffleSplit

ROOT = Path(__file__).resolve().parents[2]
SYNTHETIC = ROOT / "data" / "tcp_flows_synthetic.csv"
REAL = ROOT.parent / "shared" / "data" / "log_tcp_part.csv"
needs_real = pytest.mark.skipif(not REAL.exists(), reason="no real flows at ../shared/data/log_tcp_part.csv")
FILES = [SYNTHETIC, pytest.param(REAL, marks=needs_real)]


@pytest.fixture(scope="module", params=FILES, ids=lambda p: p.stem)
def flows(request):
    return pd.read_csv(request.param)


def arrays(flows):
    return flows.drop(columns="class").to_numpy(float), np.where(flows["class"] == "youtube", 1.0, -1.0)


def standardise(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def slope(h, y):
    """The derivative of one row's loss with respect to its score h."""
    return -y * expit(-y * h)


def descend(X, y, rate=0.1, iterations=100, slope=slope):
    """Return (w, b) at the start and after each iteration."""
    w, b = np.zeros(X.shape[1]), 0.0
    path = [(w, b)]
    for _ in range(iterations):
        g = slope(X @ w + b, y)
        w, b = w - rate * (X.T @ g) / len(y), b - rate * g.mean()
        path.append((w, b))
    return path


def loss(model, X, y):
    w, b = model
    return np.logaddexp(0, -y * (X @ w + b)).mean()


def correct(model, X, y):
    w, b = model
    return (X @ w + b >= 0) == (y > 0)


def recall_gap(model, X, y):
    """Youtube's recall minus google's."""
    hits = correct(model, X, y)
    return hits[y > 0].mean() - hits[y < 0].mean()


def split_accuracies(X, y, splits):
    """Return the training accuracies and the test accuracies."""
    hits = [(correct(descend(X[train], y[train])[-1], X, y), train, test) for train, test in splits]
    return np.array([(hit[train].mean(), hit[test].mean()) for hit, train, test in hits]).T


def test_generator_reproduces_the_shipped_file(tmp_path):
    runpy.run_path(str(shutil.copy(ROOT / "data" / "make_tcp_flows.py", tmp_path)), run_name="__main__")
    assert (tmp_path / SYNTHETIC.name).read_bytes() == SYNTHETIC.read_bytes()


@needs_real
def test_same_columns_and_types_as_the_real_file():
    assert list(pd.read_csv(SYNTHETIC).dtypes.items()) == list(pd.read_csv(REAL).dtypes.items())


@needs_real
def test_no_row_is_a_real_row_under_either_label():
    synthetic, real = (pd.read_csv(path).drop(columns="class") for path in (SYNTHETIC, REAL))
    shared = len(synthetic.drop_duplicates().merge(real))
    assert shared == 0


def test_raw_features_score_well_by_accident(flows):
    X, y = arrays(flows)
    path = descend(X, y, iterations=101)
    before, at, after = (correct(model, X, y).mean() for model in path[99:])
    assert 0.68 < at < 0.73
    assert after + 0.05 < before < at - 0.05
    assert recall_gap(path[100], X, y) < -0.05
    assert loss(path[0], X, y) == pytest.approx(np.log(2))
    assert 1_000 < loss(path[100], X, y) < 20_000


def test_raw_features_scatter_over_random_splits(flows):
    X, y = arrays(flows)
    _, test = split_accuracies(X, y, ShuffleSplit(20, test_size=0.3, random_state=0).split(X))
    assert test.min() < 0.53
    assert test.max() > 0.66
    assert test.std() > 0.05


def test_raw_run_survives_rounding_differences():
    """Stored notebook outputs print this run, and other machines round differently."""

    def hits_by_class(X, y, slope=slope):
        path = descend(X, y, iterations=101, slope=slope)
        return [[correct(model, X, y)[y == label].sum() for label in (1, -1)] for model in path[99:]]

    X, y = arrays(pd.read_csv(SYNTHETIC))
    expected = hits_by_class(X, y)
    rng = np.random.RandomState(0)
    for _ in range(3):
        rows, columns = rng.permutation(len(y)), rng.permutation(X.shape[1])
        assert hits_by_class(X[rows][:, columns], y[rows]) == expected
        assert hits_by_class(X * (1 + 1e-13 * rng.randn(*X.shape)), y) == expected
    for rewritten in (
        lambda h, y: -y * (1 - np.tanh(y * h / 2)) / 2,
        lambda h, y: -y * np.exp(-np.logaddexp(0, y * h)),
        lambda h, y: -y / (1 + np.exp(np.clip(y * h, -500, 500))),
        lambda h, y: expit(h) - (y + 1) / 2,
    ):
        assert hits_by_class(X, y, rewritten) == expected


@pytest.mark.parametrize(
    ("transform", "accuracy", "final_loss", "favoured"),
    [(np.asarray, 0.675, 0.63, -1), (np.log1p, 0.74, 0.565, +1)],
    ids=["standardised", "log-standardised"],
)
def test_scaling_makes_the_run_stable(flows, transform, accuracy, final_loss, favoured):
    X, y = arrays(flows)
    X = standardise(transform(X))
    path = descend(X, y, iterations=101)
    accuracies = [correct(model, X, y).mean() for model in path[99:]]
    assert accuracies[1] == pytest.approx(accuracy, abs=0.01)
    assert np.ptp(accuracies) < 0.002
    assert loss(path[100], X, y) == pytest.approx(final_loss, abs=0.015)
    assert favoured * recall_gap(path[100], X, y) > 0.02


def test_learning_rates_crawl_converge_or_oscillate(flows):
    X, y = arrays(flows)
    X = standardise(np.log1p(X))
    curves = {rate: [loss(model, X, y) for model in descend(X, y, rate)] for rate in (0.001, 0.1, 1, 10, 30)}
    rises = {rate: (np.diff(curve) > 1e-9).sum() for rate, curve in curves.items()}
    assert rises[0.001] == rises[0.1] == rises[1] == 0
    assert curves[0.001][-1] > 0.68
    assert curves[1][15] < curves[0.1][-1]
    assert min(rises[10], rises[30]) > 20


def test_gradient_for_0_1_labels_does_worse(flows):
    X, y = arrays(flows)
    right, wrong = descend(X, y)[-1], descend(X, y, slope=lambda h, y: expit(h) - y)[-1]
    assert correct(wrong, X, y).mean() < correct(right, X, y).mean() - 0.08
    assert loss(wrong, X, y) > 50 * loss(right, X, y)


def test_rows_are_sorted_by_class_and_repeat(flows):
    assert flows["class"].tolist() == ["google"] * 10_000 + ["youtube"] * 10_000
    assert 7_700 < flows.duplicated().sum() < 8_300
    assert 5_100 < flows.drop(columns="class").value_counts().iloc[:3].sum() < 5_500


@pytest.mark.parametrize("transform", [np.asarray, np.log1p], ids=["standardised", "log-standardised"])
def test_shuffled_splits_hide_the_uncertainty_that_grouped_splits_show(flows, transform):
    X, y = arrays(flows)
    groups = np.unique(X, axis=0, return_inverse=True)[1].ravel()
    X = standardise(transform(X))
    train, test = split_accuracies(X, y, ShuffleSplit(10, test_size=0.3, random_state=0).split(X))
    splitter = GroupShuffleSplit(30, test_size=0.3, random_state=0)
    _, grouped = split_accuracies(X, y, splitter.split(X, y, groups))
    assert abs(train.mean() - test.mean()) < 0.005
    assert test.std() < 0.01
    assert 0.60 < grouped.mean() < 0.72
    assert 0.06 < grouped.std() < 0.15
    # Without logs, the drop in the mean is within the noise of the splits, on the real flows too.
    if transform is np.log1p:
        assert grouped.mean() < test.mean() - 0.02
