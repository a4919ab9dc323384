"""The desk and the static pages for a large made-up class: python -m benchmarks.desk [STUDENTS]

The targets for 1,000 students: the desk starts within 2 s, and saves a mark and shows the next answer within 100 ms.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import LABKIT, timed
from examples.demo import LAB
from examples.varied import varied_class
from labkit_teach.authoring.packing import write_zip
from labkit_teach.export.pages import CACHE, write_pages
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.marks import Mark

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


def time_pages(folder: Path) -> None:
    with open_record(folder) as record:
        book = Gradebook(record)

        def report(what: str) -> None:
            start = time.process_time()
            write_pages(record, book, folder)
            print(f"Static pages, {what}: {time.process_time() - start:.2f} s of CPU")

        (folder / CACHE).unlink()
        report("all")
        report("nothing changed")
        book.save(book.rows[0].key, Mark("comment", "q2", text="A made-up comment."), marker="benchmark")
        report("after one mark")


def time_marking(page: Page, address: str) -> None:
    page.goto(address)
    page.goto(f"{page.url}next/q1")
    times = []
    for _ in range(MARKS):
        if not page.locator("#rubric").count():
            break
        times.append(page.evaluate(MARK_AND_GO_ON))
        time.sleep(0.1)  # so that the marking spans many refreshes of the exports
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"Save a mark and show the next answer, {len(times)} times: median {median:.0f} ms, 95% within {slow:.0f} ms")


def time_desk(folder: Path) -> None:
    start = time.perf_counter()
    command = [str(LABKIT), "mark", str(folder), "--no-launch", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
        try:
            address = next(line.strip() for line in desk.stdout or () if "token=" in line)
            urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()).open(
                address
            )
            print(f"Start, to the first page: {time.perf_counter() - start:.2f} s")
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                time_marking(browser.new_page(), address)
        finally:
            desk.terminate()


def main(students: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_zip(folder / "class.zip", varied_class(LAB, students))
        timed([LABKIT, "grade", "class.zip", "--out", "marks", "--course", LAB.root], cwd=folder)
        print(f"{students} made-up students")
        time_pages(folder / "marks")
        time_desk(folder / "marks")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
