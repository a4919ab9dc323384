"""Plots as plain data: what they show, whichever library drew them."""

import contextlib
import sys
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any


def show_nothing(*args: Any, **kwargs: Any) -> None:
    """Stands in for `plt.show` while figures are drawn offstage."""


@contextlib.contextmanager
def offstage() -> Iterator[None]:
    """Figures drawn in here start afresh, are never shown and do not stay open. The notebook's own are left alone."""
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        yield
        return
    registry = pyplot._pylab_helpers.Gcf
    before = registry.figs, vars(pyplot)["show"]
    registry.figs, vars(pyplot)["show"] = OrderedDict(), show_nothing
    try:
        with pyplot.ioff():
            yield
    finally:
        registry.figs, vars(pyplot)["show"] = before
