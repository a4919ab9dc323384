"""A cell's saved outputs are shown once, and never pass for the grader's unless its run said the same."""

import pytest

from labkit_teach.export.markup import embedded
from labkit_teach.export.outputs import results
from labkit_teach.grading.assessment import Output
from labkit_teach.grading.saved import Picture, SavedOutput

FRAME = "   rate  loss\n0   0.1  0.42\n"
TABLE = """<table><tr> <th></th> <th>rate</th> <th>loss</th> </tr>
<tr> <th>0</th> <td>0.1</td> <td>0.42</td> </tr></table>"""
COLAB = f"<div>{TABLE}<button><svg><path/></svg></button><style>b {{}}</style><script>go()</script></div>"


def shown(run, *stored):
    return results(run, list(stored), embedded)


def picture(content):
    return SavedOutput("picture", picture=Picture("image/png", content))


@pytest.mark.parametrize("table", [TABLE, COLAB])
def test_a_table_that_the_run_confirms_stands_in_place_of_its_text(table):
    found = shown(Output(f"before\n{FRAME}after\n"), SavedOutput("html", table))
    assert found.rerun.striptags().count("0.42") == 1 and not found.submitted
    assert found.rerun.index("before") < found.rerun.index("<td>0.42") < found.rerun.index("after")


@pytest.mark.parametrize("edited", ["0.12", "0.4"])
def test_an_edited_table_is_shown_as_submitted(edited):
    found = shown(Output(FRAME), SavedOutput("html", TABLE.replace("0.42", edited)))
    assert "0.42" in found.rerun and "<table" not in found.rerun and f"<td>{edited}</td>" in found.submitted


def test_saved_text_is_shown_only_where_it_differs():
    run = Output("mean 0.71\n[<Line2D at 0x7f52>]\n")
    assert not shown(run, SavedOutput("text", "mean 0.71\n"), SavedOutput("text", "[<Line2D at 0x01AB>]")).submitted
    other_seed = shown(run, SavedOutput("text", "mean 0.74\n"))
    assert "0.74" in other_seed.submitted and other_seed.only_reprinted


def test_what_a_failed_run_did_not_reach_is_shown_as_submitted():
    run = Output("start\n", error="NameError", figures=[b"png"])
    found = shown(run, picture("AAAA"), picture("BBBB"), SavedOutput("text", "0.93"))
    assert "AAAA" not in found.submitted and "BBBB" in found.submitted and "0.93" in found.submitted
    assert "NameError" in found.rerun and not found.only_reprinted


def test_a_cell_that_was_not_run_has_only_submitted_results():
    stored = SavedOutput("text", "\x1b[32m1/3\r2/3\r3/3\x1b[0m\r\ndone"), SavedOutput("error", "KeyError: 'a'")
    found = shown(None, *stored)
    assert not found.was_run and not found.rerun
    assert found.submitted.striptags() == "3/3 doneKeyError: 'a'"


@pytest.mark.parametrize("run", [Output("short", cut=True), Output("x" * 30_000), Output("x" * 30_000, cut=True)])
def test_cut_output_says_so_once(run):
    assert shown(run).rerun.count("[Cut:") == 1
