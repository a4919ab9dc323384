"""A slider and an embedded image in JupyterLab."""

import os
import re
import subprocess
import sys

import pytest
from helpers import ROOT, save
from playwright.sync_api import expect

from examples.made_up import cell, notebook
from labkit_teach.authoring.images import with_images

SLIDER = """import matplotlib.pyplot as plt
from labkit import plots

def draw(power):
    plt.plot([x ** (2 / power) for x in range(9)])

plots.slider(draw, "A power curve", power=[0, 1, 2], start=2)"""


@pytest.fixture
def address(tmp_path):
    text = with_images("![A vote](figures/vote.svg)", ROOT / "examples/course/solutions", ())
    save(tmp_path, {"slider.ipynb": notebook([cell(text, "markdown"), cell(SLIDER)])})
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--LabApp.news_url=None"]
    variables = os.environ | {"HOME": str(tmp_path), "JUPYTER_PORT": "8988"}  # another test may be taking 8888
    with subprocess.Popen(command, cwd=tmp_path, env=variables, stderr=subprocess.PIPE, text=True) as server:
        found = (re.search(r"http://127\.0\.0\.1:\d+/lab\?token=\w+", line) for line in server.stderr)
        yield next(filter(None, found))[0].replace("/lab?", "/lab/tree/slider.ipynb?")
        server.terminate()
        server.communicate()


def test_moving_the_slider_redraws_the_one_picture(address, page, open_jupyter):
    open_jupyter(address)
    page.get_by_text("| Idle").wait_for()
    assert page.get_by_alt_text("A vote").evaluate("image => image.naturalWidth") == 260
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    handle, picture = page.locator(".noUi-handle"), page.locator(".jp-OutputArea img")
    handle.wait_for()
    first = picture.get_attribute("src")
    handle.press("ArrowLeft")
    expect(picture).not_to_have_attribute("src", first, timeout=60_000)
    expect(picture).to_have_count(1)
    handle.press("ArrowLeft")
    page.get_by_text("With power = 0: ZeroDivisionError").wait_for()
