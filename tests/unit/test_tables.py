"""Tables, dates and missing values as plain data."""

import datetime
import json

import numpy as np
import pandas as pd
import pytest

from labkit.checking.tables import bare
from labkit.checking.values import difference, form, plain, same

df = pd.DataFrame(
    {
        "day": pd.to_datetime(["2024-03-01", "2024-01-05", None, "2024-02-11", "2024-02-12"]),
        "kind": pd.Categorical(["owl", "crow", "wren", "crow", "wren"]),
        "note": ["a", None, "c", "d", "e"],
        "mass": [3.5, 4.0, 1.0, np.nan, 2.0],
    }
)
means, summary = df.groupby("kind").mass.mean(), df.groupby("kind").mass.agg(["min", "max"]).iloc[[0, 2, 1]]
means = pd.Series([2.0, 5.0, 1.0], means.index, name="mass")
wide = df.groupby("kind").agg({"mass": ["min", "max"], "day": "max"})
daily = df.dropna().set_index("day").mass.reindex(df.day.dropna().sort_values())


def sent(value):
    """As it arrives from the notebook's process, where it is reduced once more."""
    return plain(json.loads(json.dumps(plain(value))))


@pytest.mark.parametrize(
    "got, expected",
    [
        (df[["mass", "note", "kind", "day"]], df),
        (df.astype({"kind": str, "mass": "Float64", "day": "M8[ns]", "note": object}), df),
        (df.assign(day=df.day.dt.date), df),
        (df[df.mass > 1].reset_index(drop=True), df[df.mass > 1]),
        (df[:1][["mass", "kind"]], df[:1][["kind", "mass"]]),
        (summary.reset_index(), summary),
        (summary.rename_axis("species"), summary),
        (pd.Series({"b": 1, "c": 4, "a": 2, "d": 3}), pd.Series({"a": 2, "b": 1, "c": 4, "d": 3}, name="average")),
        (means.reset_index(), means),
        (wide.reset_index(), wide),
        (df.groupby("kind").agg({"mass": ["min", "max"]}).iloc[[0, 2, 1]].reset_index(), summary),
        (df.pivot_table("mass", "kind", aggfunc=["min", "max"]).iloc[[0, 2, 1]], summary),
        (means.to_dict(), means),
        (df.groupby("kind").size(), df.kind.value_counts()),
        (df.groupby(["note", "kind"]).mass.sum(), df.groupby(["kind", "note"]).mass.sum()),
        (means.to_numpy(), means),
        (summary.to_numpy(), summary),
        (df[["mass"]], df.mass.to_numpy()),
        (df[["mass"]], df.mass),
        ((summary[["max", "min"]], 3), [summary, 3]),
        (np.datetime64("2024-03-01", "ns"), datetime.date(2024, 3, 1)),
        (df.day, list(df.day)),
        (df.day.diff(), list(df.day.diff())),
        (np.timedelta64(2, "D"), pd.Timedelta(hours=48)),
        ({"owl", "crow", "wren"}, ["crow", "owl", "wren"]),
    ],
)
def test_the_same_table_passes_in_any_dress(got, expected):
    assert same(sent(got), sent(expected)) and same(sent(expected), sent(got))


@pytest.mark.parametrize(
    "got, expected, reason",
    [
        (df.rename(columns={"mass": "weight"}), df, "`mass` is missing. Yours has `weight`"),
        (df.drop(columns="note"), df, "`note` is missing"),
        (df.reset_index(), df, "`index` was not asked for"),
        (pd.concat([df, df.mass], axis=1), df, "same name"),
        (df.dropna(), df, "Rows were dropped: yours has 2, where 5"),
        (df, df.dropna(), "too many rows"),
        (df[::-1], df, "order differs"),
        (means, means.sort_values(ascending=False), "order differs"),
        (daily[::-1], daily, "order differs"),
        (df.assign(day=df.day + pd.Timedelta(days=400)), df, "`day` has other values"),
        (df.assign(day=df.day.astype(str)), df, "`day` has text where a date"),
        (df.fillna({"mass": 0}), df, "`mass` has a number where a missing value"),
        (df.assign(kind=df.kind.cat.codes), df, "`kind` has a number where text"),
        (pd.Series(means.to_numpy(), means.index[::-1]), means, "other values than expected, first in the row `crow`"),
        (means.rename(str.upper), means, "`kind` has other values"),
        ({"table": df[::-1]}, {"table": df}, "order differs"),
    ],
)
def test_a_wrong_table_is_diagnosed_in_its_own_terms(got, expected, reason):
    assert not same(sent(got), sent(expected)) and reason in difference(sent(got), sent(expected))


@pytest.mark.parametrize(
    "a, b",
    [
        (df.day, df.day + pd.Timedelta(days=400)),
        (pd.Timestamp("2024-01-01"), pd.Timestamp("2024-01-01 00:00:01")),
        (df.day.dt.to_period("M"), df.day.dt.to_period("Y")),
        (pd.cut(df.mass, 2), pd.cut(df.mass, 3)),
        (datetime.timedelta(1), datetime.timedelta(2)),
        ("long " * 100 + "a", "long " * 100 + "b"),
    ],
)
def test_different_values_differ(a, b):
    assert not same(sent(a), sent(b)) and same(sent(a), plain(a))


def test_a_measure_gets_rows_and_can_ask_for_a_column():
    table = bare(plain(summary))
    assert table == summary.to_numpy().tolist() and table["kind"] == list(summary.index)
    assert sorted(bare(plain(means))) == [1, 2, 5]


def test_a_form_names_columns_and_no_value():
    assert form(plain(df[::-1])) == "a table of 5 rows with the columns day, kind, mass, note"
    assert form(plain(means)) == form(plain(means.to_numpy()))
