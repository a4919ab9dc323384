"""Students' figures as small pictures. Where figures are marked, drawing them is most of the grader's work."""

import contextlib
import io
import sys
from functools import partial
from typing import Any
from unittest.mock import patch

lazy from matplotlib import font_manager, rc_context
lazy from matplotlib.backends.backend_agg import FigureCanvasAgg

from labkit_teach.grading.settings import MB


def open_font() -> None:
    """Open Matplotlib's usual font with a buffer that holds it whole, or each letter would refill one several times.

    Matplotlib keeps the font open, but not across a fork.
    """
    if "matplotlib.pyplot" in sys.modules:
        path = font_manager.findfont(font_manager.FontProperties())
        with contextlib.suppress(OSError), patch("io.open", partial(open, buffering=MB)):
            font_manager.get_font(path)


def picture(figure: Any) -> bytes:
    """A PNG. `savefig` draws twice to find the edges, which a figure that lays itself out does not need."""
    image, dpi, quick = io.BytesIO(), min(72, 1200 / max(figure.get_size_inches())), {"compress_level": 3}
    with rc_context({"text.hinting": "no_hinting"}):  # as readable, and quicker
        if figure.get_layout_engine():
            canvas, own_dpi = figure.canvas, figure.dpi
            figure.set_dpi(dpi)
            FigureCanvasAgg(figure).print_png(image, pil_kwargs=quick)  # type: ignore[no-untyped-call]
            figure.set_canvas(canvas)
            figure.set_dpi(own_dpi)
        else:
            figure.savefig(image, format="png", dpi=dpi, bbox_inches="tight", pil_kwargs=quick)
    return image.getvalue()
