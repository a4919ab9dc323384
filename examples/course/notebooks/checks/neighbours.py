"""Probes, points and hints. Students receive this file, so it holds no answer."""

import pandas as pd

from labkit.probes import Answer, Array, Case, Cases, Exercise, Random, call

petal_summary = Exercise("petal_summary", hints=["Group the rows by species.", "`agg` takes a list of names."])


@petal_summary.part("the table", points=2)
def made_up_flowers(f: Answer, rng: Random) -> Cases:
    species = rng.permutation(["setosa", "versicolor", "virginica"] * 3)
    lengths, widths = rng.uniform(1, 7, (2, 9)).round(1)
    yield call(f, flowers=pd.DataFrame({"species": species, "petal_length": lengths, "petal_width": widths}))


petal_plot = Exercise("petal_plot", hints=["`sns.scatterplot` returns its Axes.", "Its `hue` names a column."])


@petal_plot.part("the plot", points=1)
def as_drawn(value: Answer, rng: Random) -> Cases:
    yield Case({}, value)


neighbours = Exercise("Neighbours", hints=["`np.argsort` ranks distances.", "`np.bincount` counts votes."])


@neighbours.part("the predictions", points=3)
def predictions(model: Answer, rng: Random) -> Cases:
    def predict(k: int, X: Array, y: Array, new: Array) -> Array:
        return model(k).fit(X, y).predict(new)

    for k, n in (3, 6), (4, 40):
        X, new = rng.normal(size=(n, 2)).round(3), rng.normal(size=(n // 2, 2)).round(3)
        yield call(predict, k=k, X=X, y=rng.randint(3, size=n), new=new)
