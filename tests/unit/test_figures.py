"""A plot is judged by what it shows, whichever library drew it."""

import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns

from labkit.checking.figures import offstage
from labkit.checking.values import difference, plain, same
from labkit.errors import LabkitError
from labkit.probes import Exercise, call
from labkit_teach.authoring.comparable import refuse_partly_read

# seaborn 0.13 uses calls that Matplotlib and pandas have since deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:::seaborn")
plt.switch_backend("agg")
rng = np.random.RandomState(0)
df = pd.DataFrame(
    {
        "x": rng.permutation(40) + 1.0,
        "y": rng.lognormal(size=40).round(1) + 0.1,
        "kind": ["wren", "crow", "owl", "crow"] * 10,
        "sex": rng.choice(["f", "m"], 40),
        "year": rng.choice([2019, 2021, 2024], 40),
        "day": pd.date_range("2024-01-01", periods=40),
    }
)
other = df.assign(y=df.y.where(df.index != 7, 30.0))
by_x, kinds, means = df.sort_values("x"), dict(list(df.groupby("kind"))), df.groupby("kind").y.mean()
monthly = pd.Series([3, 1, 4, 2], pd.date_range("2024-01-01", periods=4, freq="ME"))
slope, intercept = np.polyfit(df.x, df.y, 1)
minutes = pd.Series([1, 4, 2, 8], pd.date_range("2024-03-01 09:00", periods=4, freq="5min"))
rising = pd.Series([1, 2, 3, 4], minutes.index)
table, years = df.pivot_table("y", "kind", "sex"), df.year.value_counts()


def by_hand(*steps):
    """Draw with Matplotlib's own functions."""
    for step in steps:
        step()
    return plt.gca()


def panels(data):
    figure, axes = plt.subplots(1, 2)
    for ax, (_, group) in zip(axes, data.groupby("sex")):
        ax.scatter(group.x, group.y)
    figure.supxlabel("x"), figure.supylabel("y")
    return axes


def strip():
    for place, group in enumerate(kinds.values()):
        plt.plot(place + rng.uniform(-0.2, 0.2, len(group)), group.y, ".")
    plt.xticks(range(3), list(kinds))


def image():
    plt.colorbar(plt.imshow(table))
    plt.xticks(range(2), table.columns), plt.yticks(range(3), table.index)


ALIKE = {
    "scatter": [
        lambda: sns.scatterplot(df, x="x", y="y"),
        lambda: plt.scatter(by_x.x, by_x.y, color="red"),
        lambda: plt.plot("x", "y", "o", data=df),
        lambda: df.plot.scatter("x", "y"),
        lambda: sns.relplot(df, x="x", y="y"),
        lambda: plt.errorbar(df.x, df.y, 0.1, fmt="o", capsize=3),
        lambda: plt.plot(df.x, df.y, "o-", linewidth=0),
    ],
    "log scale": [
        lambda: by_hand(lambda: sns.scatterplot(df, x="x", y="y"), lambda: plt.yscale("log")),
        lambda: by_hand(lambda: plt.yscale("log"), lambda: sns.scatterplot(df, x="x", y="y")),
        lambda: df.plot.scatter("x", "y", logy=True),
    ],
    "hue": [
        lambda: sns.scatterplot(df, x="x", y="y", hue="kind"),
        lambda: [plt.scatter(group.x, group.y) for group in kinds.values()],
        lambda: plt.scatter(df.x, df.y, c=df.kind.astype("category").cat.codes),
    ],
    "line": [
        lambda: sns.lineplot(df, x="x", y="y"),
        lambda: by_hand(lambda: plt.plot(by_x.x, by_x.y, "o-"), lambda: plt.axhline(2)),
        lambda: by_x.plot("x", "y"),
    ],
    "fitted line": [
        lambda: sns.regplot(df, x="x", y="y"),
        lambda: (plt.scatter(df.x, df.y), plt.plot([0, 50], [intercept, intercept + 50 * slope])),
        lambda: (plt.scatter(df.x, df.y), plt.axline((0, intercept), slope=slope)),
    ],
    "lines by group": [
        lambda: sns.lineplot(df, x="x", y="y", hue="kind"),
        lambda: [plt.plot(group.x, group.y) for _, group in by_x.groupby("kind")],
    ],
    "dates": [
        lambda: sns.lineplot(df, x="day", y="y"),
        lambda: plt.plot(df.day, df.y),
        lambda: df.plot("day", "y"),
    ],
    "months": [monthly.plot, lambda: plt.plot(monthly), lambda: sns.lineplot(monthly)],
    "means": [lambda: sns.pointplot(df, x="kind", y="y", capsize=0.1), lambda: plt.plot(means.index, means)],
    "bar": [
        lambda: sns.barplot(df, x="kind", y="y"),
        lambda: sns.barplot(df, x="kind", y="y", hue="kind", capsize=0.2),
        lambda: plt.bar(means.index, means),
        lambda: means.sort_values().plot.bar(),
    ],
    "lying bar": [lambda: sns.barplot(df, y="kind", x="y"), lambda: plt.barh(means.index, means), means.plot.barh],
    "grouped bar": [lambda: sns.barplot(df, x="kind", y="y", hue="sex"), table.plot.bar],
    "stacked bar": [
        lambda: table.plot.bar(stacked=True),
        lambda: (plt.bar(table.index, table.m), plt.bar(table.index, table.f, bottom=table.m)),
    ],
    "minutes": [minutes.plot, lambda: plt.plot(minutes), lambda: sns.lineplot(minutes)],
    "straight in time": [rising.plot, lambda: plt.plot(rising), lambda: sns.lineplot(rising.iloc[[1, -1]])],
    "density": [lambda: sns.kdeplot(df.y), lambda: sns.kdeplot(df.y, fill=True)],
    "log bar": [lambda: years.plot.bar(log=True), lambda: years.plot.bar(logy=True)],
    "monthly bar": [monthly.plot.bar, lambda: sns.barplot(monthly), monthly.to_period().plot.bar],
    "count": [lambda: sns.countplot(df, x="year"), years.plot.bar, lambda: plt.bar(years.index, years)],
    "histogram": [
        lambda: sns.histplot(df, x="y", bins=8),
        lambda: sns.displot(df, x="y", bins=8, kde=False),
        lambda: plt.hist(df.y, 8, rwidth=0.9),
        lambda: df.y.plot.hist(bins=8),
        lambda: df.hist("y", bins=8),
        lambda: sns.histplot(df, x="y", bins=8, element="step"),
        lambda: plt.hist(df.y, 8, histtype="step"),
        lambda: plt.hist(df.y, 8, histtype="stepfilled"),
        lambda: plt.stairs(*np.histogram(df.y, 8)),
    ],
    "log histogram": [
        lambda: sns.histplot(df, x="y", bins=6, log_scale=True),
        lambda: by_hand(lambda: plt.hist(df.y, np.geomspace(df.y.min(), df.y.max(), 7)), lambda: plt.xscale("log")),
    ],
    "box": [
        lambda: sns.boxplot(df, x="kind", y="y"),
        lambda: sns.boxplot(df, x="kind", y="y", hue="kind", fill=False),
        lambda: plt.boxplot([group.y for group in kinds.values()], tick_labels=list(kinds)),
        lambda: df.boxplot("y", by="kind"),
    ],
    "one box": [lambda: sns.boxplot(df, y="y"), lambda: plt.boxplot(df.y), df.y.plot.box],
    "strip": [
        lambda: sns.stripplot(df, x="kind", y="y"),
        lambda: sns.stripplot(df, x="kind", y="y", hue="kind", jitter=0.3, order=["owl", "crow", "wren"]),
        lambda: sns.swarmplot(df, x="kind", y="y"),
        lambda: plt.scatter(df.kind, df.y),
        strip,
    ],
    "renamed classes": [
        lambda: plt.scatter(df.x, df.y > 1),
        lambda: by_hand(lambda: plt.scatter(df.x, df.y > 1), lambda: plt.yticks([0, 1], ["no", "yes"])),
    ],
    "ECDF": [
        lambda: sns.ecdfplot(df, x="y"),
        lambda: plt.ecdf(df.y),
        lambda: plt.step(np.sort(df.y), np.arange(1, 41) / 40, where="post"),
    ],
    "heat map": [
        lambda: sns.heatmap(table, annot=True),
        lambda: sns.heatmap(table.iloc[::-1], cmap="Blues", cbar=False),
        image,
    ],
    "facets": [lambda: sns.relplot(df, x="x", y="y", col="sex", col_order=["m", "f"]), lambda: panels(df)],
}


def seen(draw, labelled=True):
    """As the plot arrives from the notebook's process."""
    with offstage():
        result = draw()
        if labelled:
            plt.gcf().axes[0].set(xlabel="across", ylabel="up")
        return json.loads(json.dumps(plain(result if hasattr(result, "figure") else plt.gcf())))


@pytest.fixture(scope="module")
def drawn():
    return {kind: [seen(draw) for draw in ways] for kind, ways in ALIKE.items()}


@pytest.mark.parametrize("kind", ALIKE)
def test_the_same_data_pass_whoever_drew_them(drawn, kind):
    assert [difference(got, expected) for got in drawn[kind] for expected in drawn[kind]] == [""] * len(
        drawn[kind]
    ) ** 2


def test_no_plot_passes_for_another(drawn):
    passes = {(a, b) for a in drawn for b in drawn for got in drawn[a] if a != b and same(got, drawn[b][0])}
    more = {("hue", "scatter"), ("fitted line", "scatter"), ("lines by group", "line"), ("stacked bar", "grouped bar")}
    assert passes == more  # the first of each pair shows all that the second does


@pytest.mark.parametrize(
    "kind, draw, reason",
    [
        ("scatter", plt.gca, "is empty"),
        ("scatter", lambda: sns.scatterplot(other, x="x", y="y"), "points show other data."),
        ("scatter", lambda: sns.scatterplot(df[1:], x="x", y="y"), "39 of them, where 40"),
        ("scatter", lambda: sns.scatterplot(df, x="y", y="x"), "axes are exchanged"),
        ("scatter", lambda: plt.plot(df.x, df.y), "should show points"),
        ("scatter", lambda: df.plot.scatter("x", "y", logx=True), "x axis should have a linear scale"),
        ("log scale", lambda: sns.scatterplot(df, x="x", y="y"), "y axis should have a log scale"),
        ("hue", lambda: sns.scatterplot(df, x="x", y="y"), "colour of its own"),
        ("hue", lambda: sns.scatterplot(df, x="x", y="y", hue="sex"), "colour of its own"),
        ("lines by group", lambda: sns.lineplot(df, x="x", y="y"), "colour of its own"),
        ("lines by group", lambda: sns.lineplot(df, x="x", y="y", hue="sex"), "colour of its own"),
        ("fitted line", lambda: (plt.scatter(df.x, df.y), plt.plot([0, 50], [1, 2])), "straight lines show other"),
        ("line", lambda: plt.plot(df.x, df.y), "Sort them by x"),
        ("stacked bar", table.plot.bar, "should be stacked"),
        ("minutes", minutes.shift(freq="10min").plot, "other times"),
        ("minutes", lambda: plt.plot(minutes.shift(freq="30s")), "other times"),
        ("straight in time", rising.shift(freq="10min").plot, "other times"),
        ("straight in time", lambda: plt.plot(rising.shift(freq="-30s")), "other times"),
        ("density", lambda: sns.kdeplot(other.y, fill=True), "other data"),
        ("monthly bar", monthly.cumsum().plot.bar, "other data"),
        ("months", lambda: plt.plot(monthly.shift(freq="ME")), "other data"),
        ("bar", lambda: sns.barplot(df, x="kind", y="y", estimator="median"), "other data"),
        ("bar", lambda: plt.bar(means.index, means[::-1]), "other data"),
        ("bar", lambda: plt.bar(range(3), means), "other data"),
        ("bar", means.plot.barh, "axes are exchanged"),
        ("histogram", lambda: plt.hist(df.y, 8, density=True), "other data"),
        ("histogram", lambda: plt.hist(other.y, 8), "other data"),
        ("box", lambda: sns.boxplot(other, x="kind", y="y"), "other data"),
        ("box", lambda: sns.boxplot(df, x="sex", y="y"), "other data"),
        ("strip", lambda: sns.stripplot(df, x="y", y="kind"), "axes are exchanged"),
        ("ECDF", lambda: sns.ecdfplot(other, x="y"), "other data"),
        ("heat map", lambda: sns.heatmap(table.T), "axes are exchanged"),
        ("heat map", lambda: sns.heatmap(table + np.eye(3, 2)), "other data"),
        ("facets", lambda: panels(other), "other data"),
        ("facets", lambda: sns.scatterplot(df, x="x", y="y"), "yours has 1, and should have 2"),
    ],
)
def test_a_wrong_plot_gets_its_reason(drawn, kind, draw, reason):
    assert reason in difference(seen(draw), drawn[kind][0])


@pytest.mark.parametrize(
    "draw, part",
    [
        (lambda: plt.contour(np.eye(3)), "contours"),
        (lambda: sns.violinplot(df, x="kind", y="y"), "a violin"),
        (lambda: sns.kdeplot(df.y, fill=True), "a filled curve"),
        (lambda: plt.hist(df.y, histtype="step"), "without bars"),
        (lambda: plt.hist2d(df.x, df.y), "numeric axes"),
        (lambda: plt.scatter(df.x, df.y, c=df.x), "more than 10 colours"),
        (lambda: sns.scatterplot(df, x="x", y="y", size="year"), "sizes vary"),
        (lambda: plt.twinx().plot(df.y), "has a twin"),
    ],
)
def test_a_solution_whose_plot_would_be_compared_only_in_part_is_refused(draw, part):
    with offstage(), pytest.raises(LabkitError, match=part):
        ax = plt.scatter([1, 2], [3, 5]).axes
        draw()
        refuse_partly_read([{"plot": ax}], "here")


@pytest.mark.parametrize("kind", ALIKE)
def test_a_plot_that_is_compared_whole_is_not_refused(kind):
    with offstage():
        ALIKE[kind][0]()
        assert refuse_partly_read(plt.gcf(), "here") is None


def test_an_axis_needs_a_label_where_the_solution_has_one():
    bare, full = (seen(draw, labelled=False) for draw in (lambda: plt.scatter(df.x, df.y), ALIKE["scatter"][0]))
    crossed = seen(lambda: df.plot.scatter("x", "y", xlabel="y", ylabel="x"), labelled=False)
    assert difference(bare, full) == "The x axis has no label." and same(full, bare)
    assert "label of the y axis" in difference(crossed, full)
    assert same(seen(lambda: panels(df), labelled=False), seen(ALIKE["facets"][0], labelled=False))
    assert same([full, full], full) and "not a plot" in difference([1.0, 2.0], full)


def test_a_checked_function_draws_afresh_and_leaves_no_figure(monkeypatch):
    def draw(data):
        ax = sns.scatterplot(data, x="x", y="y")
        plt.show()
        return ax

    exercise = Exercise("draw")
    exercise.part("twice", 1)(lambda f, rng: (call(f, data=df) for _ in range(2)))
    monkeypatch.setattr(plt, "show", lambda: pytest.fail("a figure was shown"))
    before, mine = plt.get_fignums(), plt.figure()
    first, second = exercise.observe(draw, 0)[0]["values"]
    assert first == second and plt.get_fignums() == [*before, mine.number] and not mine.axes
    plt.close(mine)
