"""Marking a made-up class in a real browser, mostly by keyboard."""

import contextlib
import http.client
import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from helpers import LAB, grades, index_of, labkit, quick, save
from playwright.sync_api import expect

from examples.made_up import SLIPS, cell, notebook
from examples.varied import BORROWED, picture
from labkit_teach.records.folder import open_record
from labkit_teach.records.gradebook import Gradebook
from labkit_teach.records.marks import Mark

expect.set_options(timeout=20_000)

RICH = """A table and $x^2$:

| rate | loss |
| --- | --- |
| 0.1 | 0.42 |

![photo](data:image/jpeg;base64,{photo}) After the photo. ![moving](attachment:a.gif) ![drawn](attachment:b.svg)

<script>document.title = "ran"</script> <img src="/fetched" onerror="document.title = 'ran'">
[a link](javascript:document.title='ran') {long}"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="/fetched"/><script>x()</script></svg>'
OWN_CODE = '# raise labkit.NotAttempted("Question 2")\nplt.plot([1, 3])\nprint("word " * 99_999)\n1 / 0'


def work(name, *slips, **answers):
    texts = {
        number: answers.get(f"q{number}", f"Answer {number} of the one who likes {name}.") for number in range(1, 5)
    }
    return quick(*(SLIPS[slip] for slip in slips), answers=texts)


def rich_work():
    cells = work("pictures", q1=RICH.format(photo=picture("jpeg", 2400), long="long" * 60))
    attachments = {"a.gif": {"image/gif": picture("gif")}, "b.svg": {"image/svg+xml": SVG}}
    cells[index_of(cells, "**Answer 1.**")]["attachments"] = attachments
    cells.insert(index_of(cells, "**Answer 2.**"), cell(OWN_CODE))
    stored = {"output_type": "display_data", "data": {"image/png": picture("png")}, "metadata": {}}
    supplied = next(one.source for one in LAB.cells if one.kind == "code" and "plots.show" in one.source)
    cells.insert(index_of(cells, "### Question 1"), cell(supplied) | {"outputs": [stored]})
    return cells


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    files = {
        "annette_1_11_lab.ipynb": notebook(rich_work()),
        "bogdan_2_12_lab.ipynb": notebook(work("tea", "flipped sigmoid", q2=BORROWED, q4="")),
        "cyrille_3_13_lab.ipynb": notebook(work("jam", "flipped sigmoid", q2=BORROWED.replace("badly", "here"), q4="")),
        "dolores_4_14_lab.ipynb": notebook(work("figs"))[:900],
    }
    labkit("grade", save(folder / "in", files), "--out", folder / "marks")
    return folder / "marks"


@pytest.fixture
def marks(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "marks")


@contextlib.contextmanager
def desk(folder):
    command = [sys.executable, "-m", "labkit", "mark", folder, "--no-launch", "--port", "0", "--marker", "ann"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.address = next(line.strip() for line in process.stdout if "token=" in line)
            yield process
        finally:
            process.terminate()
            process.communicate()


def press(page, *keys):
    """As fast as the browser takes them. A word in a list is typed letter by letter."""
    for key in keys:
        page.keyboard.type(key[0]) if isinstance(key, list) else page.keyboard.press(key)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def visit(page, name, queue="students"):
    """Opens a student's page, with names shown."""
    page.goto(urlsplit(page.url)._replace(path="/students", fragment="").geturl())
    if "Show" in page.inner_text("#names"):
        press(page, "a")
    path = page.get_by_role("link", name=name).get_attribute("href").replace("students", queue)
    page.goto(urlsplit(page.url)._replace(path=path).geturl())


def row_of(folder, name):
    with open_record(folder) as record:
        return Gradebook(record).find(name)


def test_a_class_is_marked_by_keyboard_and_killing_the_desk_loses_nothing(page, marks):
    with desk(marks) as process:
        page.goto(process.address)
        assert "token" not in page.url
        press(page, "n")
        assert not [name for name in grades(marks) if name in page.content()]
        order = [page.url]
        press(page, "1", "2", "2", "c", ["Say why, not only what."], "Enter", "n")
        order.append(page.url)
        press(page, "q", "p", ["22"], "Enter")
        expect(page.get_by_role("alert")).to_contain_text("22 is more than 2")
        expect(page.get_by_role("status")).to_have_text("Not saved")
        press(page, "Escape", "p", ["2+0,5"], "Enter")
        expect(page.get_by_role("status")).to_have_text("✓ Saved")
        expect(page.locator("#score")).to_contain_text("2.5 / 2")
        press(page, "n", "f", "n")
        expect(page.locator("h1")).to_have_text("Question 1: nothing is waiting")
        press(page, "u")
        expect(page.locator("#score")).to_have_text("– / 2")
        assert page.url not in order

        press(page, "c", ["why"])
        page.keyboard.press("Tab")
        press(page, "Enter", "0")
        process.send_signal(signal.SIGKILL)
        process.wait()
        press(page, "1")
        expect(page.get_by_role("status")).to_have_text("Not saved")

    with desk(marks):
        pass
    assert sorted(row["q1"] for row in grades(marks).values()) == ["", "0", "1", "2.5"]
    assert sum("Say why, not only what." in path.read_text() for path in marks.glob("feedback/*")) == 3


def type_ahead_of_a_slow_save(page, keys, begun):
    """The keys save something, and go on to begin another entry."""
    held = []
    page.route("**/save", lambda route: held.append(route), times=1)
    with page.expect_request("**/save"):
        page.keyboard.type(keys + begun)
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator("input:focus")).to_have_value(begun)
    page.wait_for_timeout(200)  # for any save that leaving the field set off
    press(page)
    expect(page.locator("#error")).to_be_hidden()


def test_points_typed_ahead_of_a_slow_save_are_not_saved_half_typed(page, marks):
    with desk(marks) as process:
        page.goto(process.address)
        press(page, "n")
        type_ahead_of_a_slow_save(page, "p1\np", "2+")
        press(page, ["1"], "Enter")
        expect(page.locator("#score")).to_contain_text("3 / 2")

        type_ahead_of_a_slow_save(page, "cA comment.\np", "1")  # this half is a number too
        expect(page.locator("#score")).to_contain_text("3 / 2")
        press(page, [".5"], "Enter")
        expect(page.locator("#score")).to_contain_text("1.5 / 2")

        visit(page, "bogdan")
        type_ahead_of_a_slow_save(page, "-2\n-", "1")
        press(page, ["0%"], "Enter")
    deductions = row_of(marks, "bogdan").history("deduction", "")
    assert [(mark.points, mark.percent) for mark in deductions] == [(2, False), (10, True)]


def test_comments_keep_their_keys_and_a_detour_leads_back(page, marks):
    with desk(marks) as process:
        page.goto(process.address)
        press(page, "n", "m")
        expect(page.locator("#model-q1 .prose")).to_be_visible()
        for number in range(6):
            press(page, "c", [f"Note {number}."], "Enter")
        expect(page.locator("textarea")).to_have_value("\n".join(f"Note {number}." for number in range(6)))
        press(page, "0", "n", "y", "c", ["Newcomer."], "Enter", "0", "n", "c", ["newc"])
        page.keyboard.press("Tab")
        press(page, "Enter")
        keyed = [f"Note {number}." for number in range(4)] + ["Newcomer.", "Note 5."]
        expect(page.locator("#offers button:visible > span:first-of-type")).to_have_text(keyed)
        expect(page.locator("#model-q1 .prose")).to_be_visible()

        answer = page.url
        press(page, "s", "-", ["1"], "Enter")
        expect(page.get_by_label("Deduction")).to_have_value("1")
        press(page, "s")
        assert page.url == answer
    assert sorted(row["deduction"] for row in grades(marks).values()) == ["", "", "", "1"]


def test_an_export_that_cannot_be_written_is_reported_until_it_can(page, marks):
    (marks / "grades.csv").unlink()
    (marks / "grades.csv").mkdir()
    with desk(marks) as process:
        page.goto(process.address)
        press(page, "n", "f")
        for _ in range(120):
            if page.inner_text("#exports"):
                break
            page.wait_for_timeout(500)
            page.reload()
        expect(page.locator("#exports")).to_contain_text("grades.csv")
        (marks / "grades.csv").rmdir()
    assert process.returncode == 0 and "2" in [row["q1"] for row in grades(marks).values()]


def test_overrides_flags_blanks_and_two_tabs(page, marks):
    with desk(marks) as process:
        page.goto(process.address)
        page.goto(f"{page.url}next/flags")
        while "/mark/flags/" in page.url:
            press(page, "d", "n")
        expect(page.locator("h1")).to_have_text("Flags: nothing is waiting")

        visit(page, "bogdan")
        expect(page.locator("#sigmoid .keyword").first).to_be_visible()
        page.get_by_label("Override for sigmoid").fill("1")
        press(page, "Enter", "Enter")
        expect(page.get_by_role("alert")).to_contain_text("Give a reason")
        press(page, ["Only the sign."], "Enter")
        page.get_by_label("Deduction").fill("10%")
        press(page, "Enter")

        visit(page, "bogdan", "q4")
        press(page, "b")
        other = page.context.new_page()
        other.goto(page.url)
        press(page, "c", ["From the first tab."], "Enter")
        other.locator("textarea").evaluate("field => { field.value = 'From the second tab.'; field.focus() }")
        other.keyboard.press("Enter")
        expect(other.locator("#conflict")).to_contain_text("From the first tab.")
        other.get_by_role("button", name="Save mine").click()
        expect(other.get_by_role("status")).to_have_text("✓ Saved")

    row = row_of(marks, "bogdan")
    assert [mark.text for mark in row.history("comment", "q4")] == ["From the first tab.", "From the second tab."]
    assert [grades(marks)["bogdan"][column] for column in ("sigmoid", "q4", "deduction")] == ["1", "0", "10%"]
    assert (grades(marks)["cyrille"]["q4"], grades(marks)["annette"]["q4"]) == ("0", "pending")
    assert "Only the sign." in (marks / "feedback" / row.page).read_text()


def test_changed_work_and_disagreements_return_to_the_queue(page, marks, tmp_path):
    def give(folder, name, *given):
        with open_record(folder) as record:
            book = Gradebook(record)
            book.save(book.find(name).key, *given, marker=folder.name)

    for name in "annette", "bogdan", "cyrille":
        give(marks, name, Mark("points", "q1", 1), Mark("points", "q3", 1), Mark("points", "sigmoid", 1, "Close."))
    copy = shutil.copytree(marks, tmp_path / "assistant")
    give(marks, "cyrille", Mark("points", "q2", 1))
    give(copy, "cyrille", Mark("points", "q2", 3))
    again = work("tea", "unknown sigmoid", q1="Answer 1 of the one who prefers tea.")
    with desk(marks) as process:
        page.goto(process.address)
        labkit("merge", marks, copy)
        labkit("grade", save(tmp_path / "late", {"bogdan_2_99_lab.ipynb": notebook(again)}), "--out", marks)
        page.reload()
        expect(page.locator("#tab-q1 .tag")).to_have_text("1")
        expect(page.locator("#tab-q3 .tag")).to_have_text("✓")
        press(page, "n")
        assert (page.inner_text("del").strip(), page.inner_text("ins").strip()) == ("likes", "prefers")
        press(page, "k")
        expect(page.locator("#tab-q1 .tag")).to_have_text("✓")

        third = work("tea", "unknown sigmoid", q1="Answer 1 of the one who likes tea.")
        labkit("grade", save(tmp_path / "later", {"bogdan_2_100_lab.ipynb": notebook(third)}), "--out", marks)
        page.reload()
        assert (page.inner_text("del").strip(), page.inner_text("ins").strip()) == ("prefers", "likes")
        press(page, "k")

        page.get_by_role("link", name="Changed code").click()
        expect(page.locator("#sigmoid ins").first).to_be_visible()
        press(page, "k", "n")
        page.get_by_role("link", name="Disagreements").first.click()
        expect(page.get_by_role("button", name="Dealt with")).to_have_count(0)
        page.get_by_role("button", name="assistant").click()
        expect(page.locator("#tab-disagreements .tag")).to_have_text("✓")
    assert grades(marks)["cyrille"]["q2"] == "3" and not row_of(marks, "bogdan").changed_items
    assert row_of(marks, "bogdan").mark("points", "sigmoid").text == "Close."


def assert_shows_the_rich_answer(page):
    answer = page.locator(".prose", has_text="After the photo.")
    answer.scroll_into_view_if_needed()
    expect(answer.locator("td").last).to_have_text("0.42")
    expect(answer.locator("math msup")).to_be_visible()
    expect(answer).to_contain_text('<script>document.title = "ran"</script>')
    for name, width in ("photo", 2400), ("moving", 320), ("drawn", 9):
        answer.get_by_alt_text(name).scroll_into_view_if_needed()
        expect(answer.get_by_alt_text(name)).to_have_js_property("naturalWidth", width)
    answer.get_by_text("a link").click()
    assert page.title() != "ran"


def assert_shows_the_code_cell(section):
    expect(section).to_contain_text("# raise labkit.NotAttempted")
    expect(section).to_contain_text("ZeroDivisionError")
    expect(section).to_contain_text("[Cut:")
    expect(section.locator("img")).to_have_count(1)


def test_every_page_shows_the_whole_answer_and_fetches_nothing(page, marks):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with desk(marks) as process:
        page.goto(process.address)
        visit(page, "annette", "q1")
        assert_shows_the_rich_answer(page)
        expect(page.locator("#answer").get_by_alt_text("A figure")).to_have_count(0)
        expect(page.locator("#lead-up-q1")).to_contain_text("As submitted: the grader did not run this cell")
        press(page, "o")
        expect(page.locator(".cell", has_text="def gradient").locator(".keyword").first).to_be_visible()
        visit(page, "annette", "q2")
        assert_shows_the_code_cell(page.locator("#answer"))

    page.goto((marks / "review.html").as_uri())
    assert_shows_the_rich_answer(page)
    assert_shows_the_code_cell(page.locator("article", has_text="NotAttempted"))

    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    for name in "bogdan", "annette":
        page.goto((marks / "feedback" / row_of(marks, name).page).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(19, 22, 27)"
    assert_shows_the_rich_answer(page)
    assert_shows_the_code_cell(page.locator("#q2"))
    assert [url for url in requests if "fetched" in url[:200] and not url.startswith("data:")] == []


def test_feedback_gives_the_cause_and_a_next_step_but_no_solution(page, graded):
    row = row_of(graded, "bogdan")
    page.goto((graded / "feedback" / row.page).as_uri())
    shown = page.inner_text("#sigmoid")
    assert SLIPS["flipped sigmoid"][1] in shown and "Next step." in shown
    assert row.result.verdicts["sigmoid"].message.replace("`", "")[:30] in shown
    whole = page.locator("body").text_content()
    secrets = [SLIPS["flipped sigmoid"][0], row.result.verdicts["sigmoid"].expected]
    secrets += [text.strip()[12:50] for q in row.lab.questions.values() for text in (q.rubric, q.model_answer)]
    assert [secret for secret in secrets if secret and secret in whole] == []


def test_feedback_on_the_untouched_handout_says_what_to_do(page, marks, tmp_path):
    labkit("grade", save(tmp_path / "in", {"emil_5_15_lab.ipynb": LAB.handout.read_bytes()}), "--out", marks)
    page.goto((marks / "feedback" / row_of(marks, "emil").page).as_uri())
    expect(page.get_by_text("Next step.")).to_have_count(1)
    expect(page.locator("main")).to_contain_text("Total: 0 of")
    expect(page.locator("#sigmoid")).to_have_count(0)


def test_the_report_opens_each_mistake_and_shows_copies_side_by_side(page, graded):
    page.goto((graded / "report.html").as_uri())
    mistake = page.locator("details", has_text="2 students").first
    mistake.locator("summary").click()
    expect(mistake.get_by_role("link")).to_have_text(["bogdan", "cyrille"])
    expect(mistake.locator("pre")).to_contain_text(SLIPS["flipped sigmoid"][1])
    copies = page.locator("details", has_text="nearly the same")
    copies.locator("summary").click()
    left, right = (prose.bounding_box() for prose in copies.locator(".prose").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]


def test_the_desk_needs_its_token_and_its_own_origin(marks):
    with desk(marks) as process:
        address = urlsplit(process.address)
        token = {"Authorization": f"token {address.query.removeprefix('token=')}"}

        def status(method, path, headers, body=None):
            with contextlib.closing(http.client.HTTPConnection(address.netloc)) as connection:
                connection.request(method, path, body, headers)
                return connection.getresponse().status

        assert address.hostname == "127.0.0.1" and status("GET", "/", token) == 200
        assert [status("GET", path, {}) for path in ("/", "/?token=", "/?token=%C3%A9", "/report")] == [403] * 4
        for header in {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}:
            assert status("POST", "/names", token | header) == 403
        assert status("GET", "/", token | {"Host": "other.invalid"}) == 403
        assert [status("POST", "/save", token, body) for body in ("{", "{}")] == [400, 400]
        assert "cannot be used" in labkit("mark", marks, "--no-launch", "--port", address.port, fails=True)
