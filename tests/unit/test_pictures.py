"""Students' figures as the grader draws them."""

import io
import subprocess
import sys

import matplotlib
import pytest
from matplotlib.figure import Figure
from PIL import Image

from labkit_teach.grading.pictures import picture

WORDY_FIGURE = """
import io, matplotlib.pyplot as plt, psutil
from labkit_teach.grading.pictures import open_font, picture
open_font()
figure = plt.figure(layout="constrained")
picture(figure)
figure.text(0, 0, "many letters " * 100)
before = psutil.Process().io_counters().read_chars
picture(figure)
print(psutil.Process().io_counters().read_chars - before)
figure.savefig(io.BytesIO(), format="pdf")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux counts the bytes that a process reads")
def test_the_font_is_not_read_again_for_each_letter_and_can_still_be_embedded():
    assert int(subprocess.check_output([sys.executable, "-c", WORDY_FIGURE])) < 2**22


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_taking_a_picture_leaves_the_figure_and_the_settings_as_they_were(layout):
    figure = Figure(figsize=(40, 4), dpi=110, layout=layout)
    figure.add_subplot(title="A title").plot([1, 3, 2])
    canvas, hinting = figure.canvas, matplotlib.rcParams["text.hinting"]
    assert 900 < Image.open(io.BytesIO(picture(figure))).width <= 1200
    assert (figure.canvas, figure.dpi, matplotlib.rcParams["text.hinting"]) == (canvas, 110, hinting)
