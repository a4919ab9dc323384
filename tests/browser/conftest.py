"""A real Chromium for the tests in this folder. CI requires one; elsewhere its absence skips them."""

import os
import shutil
import socket
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome"]
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, NAMES)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No browser on the path: install one of {NAMES}")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def open_jupyter(page):
    """Jupyter prints its address a moment before it listens there."""

    def visit(address):
        for _ in range(600):
            with socket.socket() as connection:
                if not connection.connect_ex(("127.0.0.1", urlsplit(address).port)):
                    break
            time.sleep(0.1)
        page.set_default_timeout(120_000)
        page.goto(address)

    return visit
