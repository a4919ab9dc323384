"""Finding the notebook that a student names."""

import pytest
from click.testing import CliRunner
from helpers import save

from labkit.commands import main


@pytest.mark.parametrize(
    "folder, typed",
    [(".", "my-labs/lab.ipynb"), (".", "lab.ipynb"), ("my-labs", "lab.ipynb"), ("my-labs", "my-labs/lab.ipynb")],
)
def test_check_finds_the_notebook_from_either_folder(tmp_path, monkeypatch, folder, typed):
    monkeypatch.chdir(save(tmp_path, {"my-labs/lab.ipynb": b"%PDF"}) / folder)
    assert "PDF export" in CliRunner().invoke(main, ["check", typed]).output


def test_a_mistyped_name_gets_the_list_of_notebooks(tmp_path, monkeypatch):
    monkeypatch.chdir(save(tmp_path, {"my-labs/lab01.ipynb": b"{}"}))
    result = CliRunner().invoke(main, ["check", "lab1.ipynb"])
    assert result.exit_code == 1 and "Notebooks here: my-labs/lab01.ipynb" in result.output
