"""The course's plot style, and the plots that are not the lesson."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display
from numpy.typing import ArrayLike

from labkit.checking import figures
from labkit.errors import LabkitError

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000"]


def style() -> None:
    """Use the palette above as C0, C1, ..., with light axes and figures that fit a notebook."""
    plt.rc("axes", prop_cycle=f"cycler(color={COLOURS})", titlesize=11)
    plt.rc("axes.spines", right=False, top=False)
    plt.rc("figure", figsize=(6.4, 3.6))
    plt.rc("figure.constrained_layout", use=True)
    warnings.filterwarnings("ignore", "The figure layout has changed")  # seaborn's grids bring their own


def show(alt: str) -> None:
    """Show the open figures as `plt.show()` does, with a description for readers who cannot see them."""
    if plt.show is not figures.show_nothing:
        for number in plt.get_fignums():
            display(plt.figure(number), metadata={"image/png": {"alt": alt}})
        plt.close("all")


def slider(draw: Callable[[Any], object], alt: str, start: Any = None, **setting: Iterable[Any]) -> None:
    """Redraw a figure as a slider moves: `slider(draw, "alt text", degree=[1, 2, 3], start=2)` calls `draw(degree)`.

    The picture is an ordinary output, so it stays where widgets do not run.
    """
    name, values = next(((name, list(values)) for name, values in setting.items()), ("", []))
    *labels, wanted = [f"{v:.4g}" if isinstance(v, float) else str(v) for v in [*values, start]]
    if len(setting) != 1 or (start is not None and wanted not in labels):
        raise LabkitError("Give the slider's values by one keyword, with `start` among them: degree=[1, 2], start=2.")
    picture = DisplayHandle()

    def redraw(send: Callable[..., None], value: Any) -> None:
        with figures.offstage():
            draw(value)
            figure = plt.gcf()
        send(figure, metadata={"image/png": {"alt": alt}})

    def moved(change: Any) -> None:
        try:
            redraw(picture.update, values[change.new])
        except Exception as error:  # a widget's errors would otherwise go unseen
            picture.update({"text/plain": f"With {name} = {labels[change.new]}: {error!r}"}, raw=True)

    first = 0 if start is None else labels.index(wanted)
    redraw(picture.display, values[first])
    control: dict[str, Any] = {"text/plain": f"{name} = {labels[first]}. Run this cell in Jupyter to get a slider."}
    if getattr(get_ipython(), "kernel", None):
        from ipywidgets import SelectionSlider

        look = {"style": {"description_width": "initial"}, "layout": {"width": "28em"}}
        widget = SelectionSlider(options=labels, index=first, description=name, continuous_update=False, **look)
        widget.observe(moved, "index")
        control = widget._repr_mimebundle_() | control
    display(control, raw=True)


def confusion(matrix: ArrayLike, classes: Sequence[str], title: str = "", ax: Any = None) -> None:
    """A heat map of counts, with true classes in the rows and predicted classes in the columns."""
    counts = np.asarray(matrix, dtype=float)
    ax = ax or plt.subplots(figsize=(4.2, 3.4))[1]
    ax.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > 0.6 * counts.max() else "black"
        ax.text(column, row, f"{count:,.0f}", ha="center", va="center", color=colour)
    ax.set(xticks=range(len(classes)), xticklabels=classes, yticks=range(len(classes)), yticklabels=classes)
    ax.set(xlabel="predicted class", ylabel="true class", title=title)
    ax.spines[:].set_visible(False)


def loss_curves(
    curves: Mapping[str, Any], title: str = "", ylabel: str = "mean loss (nats)", log: bool = False, ax: Any = None
) -> None:
    """One labelled line for each run, against the number of updates made."""
    ax = ax or plt.subplots()[1]
    for label, losses in curves.items():
        ax.plot(np.asarray(losses), label=label)
    ax.set(xlabel="updates made", ylabel=ylabel, title=title, yscale="log" if log else "linear")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
