"""Due times and penalties. Times are on the clock that the LMS shows, with no time zone."""

import math
import re
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from labkit.errors import LabkitError
from labkit_teach.sheets import number


class Penalty(msgspec.Struct, frozen=True):
    amount: float = 0
    percent: bool = False  # of the points earned
    daily: bool = False  # for each day that has begun

    @classmethod
    def parse(cls, text: str) -> Penalty:
        if text.casefold() == "none":
            return cls()
        found = re.fullmatch(r"([^%/]+?) *(%?) *((?:/|per|a) *day)?", text.strip(), re.I)
        amount = number(found[1]) if found else None
        if not found or amount is None or (found[2] and amount > 100):
            raise LabkitError(f"{text!r} is not a penalty. Give points or a share: 2, 10%, 2/day or 10%/day.")
        return cls(amount, bool(found[2]), bool(found[3]))

    def __str__(self) -> str:
        unit = "%" if self.percent else " point" if self.amount == 1 else " points"
        return f"{self.amount:g}{unit}{' a day' if self.daily else ''}"

    def of(self, earned: float, days: int) -> float:
        amount = self.amount * (days if self.daily else min(days, 1))
        return round(min(earned * amount / 100 if self.percent else amount, earned), 6)


class Policy(msgspec.Struct, frozen=True):
    due: str = ""
    penalty: Penalty = Penalty()


class Lateness(NamedTuple):
    days: int = 0  # that have begun since the due time
    doubt: str = ""


def lateness(policy: Policy, handed_in: str, said_late: bool, extension: str) -> Lateness:
    due = extension or policy.due
    if due and handed_in:
        # A due time names a minute, and all of that minute is in time.
        over = datetime.fromisoformat(handed_in).replace(second=0) - datetime.fromisoformat(due)
        return Lateness(max(0, math.ceil(over / timedelta(days=1))))
    if not said_late:
        return Lateness()
    ask = "Type the time under `handed in` in marks.csv"
    if extension:
        return Lateness(0, f"The upload does not say whether it met the extension, so it counts as in time. {ask}")
    doubt = f"The upload does not say how late it is, so it counts as one day. {ask}"
    return Lateness(1, doubt if policy.penalty.daily else "")
