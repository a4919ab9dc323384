"""Plain values: reducing, comparing and describing them."""

import math
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from labkit.checking.values import form, in_words, leaves, plain, same, show


@pytest.mark.parametrize(
    "value", [[1, 2], (1.0, Decimal(2)), np.array([[1], [2]]), pd.Series([1, 2]), range(1, 3), iter([np.int8(1), 2])]
)
def test_the_container_does_not_matter(value):
    assert plain(value) == [1.0, 2.0]


def test_an_interval_is_the_same_in_integers_and_floats():
    assert plain(pd.Interval(0, 10)) == plain(pd.Interval(0.0, 10.0)) != plain(pd.Interval(0.05, 10.0))


def test_a_sparse_matrix_is_its_values():
    assert plain(sparse.eye(2)) == [[1, 0], [0, 1]]


def test_an_endless_result_is_refused():
    with pytest.raises(ValueError, match="more than 100,000 values"):
        plain(iter(int, 1))


@pytest.mark.parametrize(
    "a, b, agree",
    [
        (1.0, 1 + 1e-8, True),
        (1.0, 1.001, False),
        (20260001.0, 20260000.0, False),
        (20260000.000001, 20260000.0, True),
        (1e17 + 16, 1e17, True),
        (math.nan, math.nan, True),
        (math.inf, 1e308, False),
        (True, 1.0, True),
        ("1", 1.0, False),
        ([1.0, 2.0], [1.0, 2.0, 3.0], False),
        ({"a": 1.0, "b": 2.0}, {"b": 2.0, "a": 1.0}, True),
        (None, 0.0, False),
    ],
)
def test_comparison(a, b, agree):
    assert same(a, b) == agree


def test_descriptions():
    value = [[1.5, -0.0], [3.0, 4.0]]
    assert show(value) == "[[1.5, 0], [3, 4]]" and show([1.0] * 14).endswith("1, ... 2 more]")
    assert form(value) == "[2 × [2 × number]]" and form(math.nan) == "nan"
    assert in_words(value) == "2 rows, each a sequence of 2 numbers"
    assert in_words([[1.0, 2.0], "a"]) == "2 items (a sequence of 2 numbers; text)"
    assert in_words(["1", "-1"]) == "a sequence of 2 pieces of text" and in_words("date 2024-05-08") == "a date"
    assert leaves({"a": value, "b": "c"}) == [1.5, 0, 3, 4, "c"]
