"""The course's plot style, and the plots that are not the lesson."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000"]


def style() -> None:
    """Use the palette above as C0, C1, ..., with light axes and figures that fit a notebook."""
    plt.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "figure.figsize": (6.4, 3.6),
            "figure.constrained_layout.use": True,
            "legend.frameon": False,
        }
    )


def confusion(matrix: ArrayLike, classes: Sequence[str], title: str = "", ax: Axes | None = None) -> None:
    """A heat map of counts, with true classes in the rows and predicted classes in the columns."""
    counts = np.asarray(matrix, dtype=float)
    ax = ax or plt.subplots(figsize=(4.2, 3.4))[1]
    ax.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > 0.6 * counts.max() else "black"
        ax.text(column, row, f"{count:,.0f}", ha="center", va="center", color=colour)
    ax.set_xticks(range(len(classes)), classes)
    ax.set_yticks(range(len(classes)), classes)
    ax.set(xlabel="predicted class", ylabel="true class", title=title)
    ax.spines[:].set_visible(False)


def loss_curves(
    curves: Mapping[str, ArrayLike],
    title: str = "",
    ylabel: str = "mean loss (nats)",
    log: bool = False,
    ax: Axes | None = None,
) -> None:
    """One labelled line for each run, against the number of updates made."""
    ax = ax or plt.subplots()[1]
    for label, losses in curves.items():
        ax.plot(np.asarray(losses), label=label)
    ax.set(xlabel="updates made", ylabel=ylabel, title=title, yscale="log" if log else "linear")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
