"""The desk for a large made-up class: python -m benchmarks.desk [STUDENTS]

The targets for 1,000 students: the desk starts within 2 s, and saves a mark and shows the next answer within 100 ms.
The class is first graded for real, which takes most of the time.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import LABKIT, timed
from examples.demo import LAB
from examples.varied import varied_class
from labkit_teach.authoring.packing import write_zip
from labkit_teach.export.refresh import refresh
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.marks import Mark

type Line = tuple[str, str, str]  # what was measured, the result and the target

QUESTION = "q2"  # its answers hold maths, code and a large photo, and a figure stands above it
MARKS = 200
# Timed inside the page, from the first key to the moment at which the next answer has been laid out.
MARK_AND_GO_ON = """async () => {
  const start = performance.now();
  const idle = new Promise((resolve) => {
    const observer = new MutationObserver(() => document.body.ariaBusy === "false" && resolve(observer.disconnect()));
    observer.observe(document.body, { attributes: true });
  });
  for (const key of ["1", "n"]) dispatchEvent(new KeyboardEvent("keydown", { key }));
  await idle;
  document.body.getBoundingClientRect();
  return performance.now() - start;
}"""


def mark_the_rest(folder: Path) -> None:
    """The desk is timed late in the marking, when the record holds most marks."""
    with open_record(folder) as record:
        book = Gradebook(record)
        book.append(
            book.signed(mark, row.key, "benchmark")
            for number, row in enumerate(book.rows)
            for name in book.lab.questions.keys() - {QUESTION}
            for mark in (Mark("points", name, 1), Mark("comment", name, text=f"Made-up comment {number % 50}."))
        )
        refresh(book)


def time_marking(page: Page, address: str) -> Iterator[Line]:
    page.goto(address)
    page.goto(f"{page.url}next/{QUESTION}")
    times: list[float] = []
    while len(times) < MARKS and page.locator("#rubric").count():
        times.append(page.evaluate(MARK_AND_GO_ON))
        if page.inner_text("#status") != "✓ Saved":
            raise RuntimeError(page.inner_text("#error"))
        time.sleep(0.1)  # so that the marking spans many refreshes of the exports
    what = "Save a mark and show the next answer"
    yield f"{what}, median of {len(times)}", f"{statistics.median(times):.0f} ms", "100 ms"
    yield f"{what}, 95th percentile", f"{statistics.quantiles(times, n=20)[-1]:.0f} ms", "100 ms"
    yield f"{what}, slowest", f"{max(times):.0f} ms", ""


def time_desk(folder: Path) -> Iterator[Line]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    command = [str(LABKIT), "mark", str(folder), "--no-launch", "--port", "0"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
        try:
            address = next(line.strip() for line in desk.stdout or () if "token=" in line)
            opener.open(address).read()
            yield "Start, up to the first page", f"{time.perf_counter() - start:.2f} s", "2 s"
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                yield from time_marking(browser.new_page(), address)
        finally:
            desk.terminate()
            desk.communicate()


def main(students: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_zip(folder / "class.zip", varied_class(LAB, students))
        timed([LABKIT, "grade", "class.zip", "--out", "marks", "--course", LAB.root], cwd=folder)
        mark_the_rest(folder / "marks")
        lines = list(time_desk(folder / "marks"))
    for line in (f"The desk, with {students:,} made-up students", "Measured", "Target"), ("---",) * 3, *lines:
        print(f"| {' | '.join(line)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
