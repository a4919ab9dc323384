"""Grade a small made-up class on lab 2, from a zip named as Canvas names them: python -m examples.demo FOLDER"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd

from examples.made_up import SLIPS, cell, filled_in, notebook
from labkit_teach.authoring.packing import write_zip
from labkit_teach.course import LabFiles

LAB = LabFiles(Path(__file__).resolve().parents[1], "lab02_logistic_regression")
ANSWERS = {
    1: "(Made up.) Google has the better recall, because the model says google too often.",
    2: "(Made up.) The loss jumps up and stays high. The features are huge, so each step overshoots.",
    3: "(Made up.) Scaling makes it stable and logs make it better. I would report the shuffled accuracy.",
    4: "(Made up.) Small rates crawl and 10 oscillates, so I choose 1. More iterations help less and less.",
}


def work(*slips: str) -> bytes:
    return notebook(filled_in(LAB, *(SLIPS[slip] for slip in slips), answers=ANSWERS))


def made_up_class() -> dict[str, bytes]:
    accidents = [cell("!pip install numpy"), cell("name = input('Your name? ')"), cell("exit()")]
    return {
        "madeup1_101_9001_lab02.ipynb": work(),
        "madeup2_102_9002_lab02.ipynb": work("0/1 gradient", "textbook sigmoid"),
        "madeup3_LATE_103_9003_lab02.ipynb": work("flipped sigmoid"),
        "madeup4_104_9004_lab02.ipynb": LAB.handout.read_bytes(),
        "madeup4_104_9010_lab02-1.ipynb": work("textbook sigmoid", "infinite loss", "sign of zero"),
        "madeup5_105_9005_lab02.ipynb": notebook(accidents + filled_in(LAB, SLIPS["unknown sigmoid"], answers=ANSWERS)),
        "madeup6_106_9006_lab02.ipynb": work()[:5000],
        "madeup7_107_9007_lab02.ipynb": LAB.handout.read_bytes(),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    write_zip(folder / "made_up_class.zip", made_up_class())
    print("These submissions are made up.", flush=True)
    command = ["grade", str(folder / "made_up_class.zip"), "--out", str(folder / "marks"), "--course", str(LAB.root)]
    subprocess.run([sys.executable, "-m", "labkit", *command], check=True)
    shown = ["student", "status", "late", "sigmoid", "gradient", "LogisticRegression", "auto_total", "total"]
    print(pd.read_csv(folder / "marks/grades.csv", dtype=str)[shown].fillna("").to_string(index=False))
    labkit = os.path.relpath(Path(sys.executable).with_name("labkit"))
    print(f"\nTo mark the written answers, open the desk:\n\n    {shlex.join([labkit, 'mark', str(folder / 'marks')])}")
