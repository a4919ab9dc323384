"""Reading people's names, assignments' titles and times out of file names and cells."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime

# Words that say what a file is, and not whose.
COMMON = """
    lab labs hw homework assignment assignments exercise exercises practical problem set ps pset project week task
    notebook notebooks submission submissions solution solutions answer answers work my final copy of untitled main
    done completed v version new and handout
"""
# How each month's name starts in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = [
    "jan|ene|gen", "feb|fev", "mar|maa|mrt", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic",
]  # fmt: skip


def words(text: str) -> list[str]:
    """Runs of letters or of digits, without case and accents."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+|\d+", re.sub("['’]", "", bare))


def squashed(text: str) -> str:
    return "".join(words(text))


def spellings(name: str) -> set[str]:
    """Ann Lee, "Lee, Ann" and Canvas's leeann share one of these."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


class Vocabulary:
    """Tells the words of a course's titles from the names of its students."""

    def __init__(self, labs: Iterable[str]) -> None:
        self.labs = {lab.casefold() for lab in labs}
        self.words = {word for text in [COMMON, *self.labs] for word in words(text) if not word.isdigit()}

    def personal(self, text: str) -> list[str]:
        """The words that could name someone. A short number belongs to a title, and a long one is an id."""
        return [word for word in words(text) if word not in self.words and not (word.isdigit() and len(word) < 3)]

    def names_a_lab(self, stem: str) -> bool:
        """As `lab02`, `lab02_logistic_regression` and Jupyter's `lab02-Copy1` do."""
        stem = re.sub(r"-copy\d+$", "", stem.casefold())
        return stem in self.labs or bool(re.fullmatch(r"lab[ _-]?\d{1,2}", stem))

    def after_title(self, text: str, separator: str) -> str:
        """The username in `title_username`, where either may hold the separator."""
        first, *rest = text.split(separator)
        while len(rest) > 1 and not self.personal(rest[0]):
            rest.pop(0)
        return separator.join(rest) or first


def read_time(text: str) -> str:
    """As ISO text, from `2027-01-04 23:59` or a date with the month's name; "" if it is neither.

    A date alone means the end of that day. Dates such as 1/4/2027 are not read, since they mean two things.
    """
    text = unicodedata.normalize("NFKC", text).strip()
    if found := re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](.*))?", text):
        year, month, day, clock = found[1], int(found[2]), found[3], found[4] or ""
    elif found := re.fullmatch(r"(\D*?(\d\d?)\D+)(\d{4})\b[, ]*(.*)", text):
        named = [n for word in words(found[1]) for n, starts in enumerate(MONTHS, 1) if re.match(starts, word)]
        year, month, day, clock = found[3], named[-1] if named else 0, found[2], found[4]
    else:
        return ""
    time = re.fullmatch(r"(\d\d?)[:._]?(\d\d)(?::(\d\d))? *(?:([ap])\.?m\.?)?", clock or "23:59", re.I)
    if not time:
        return ""
    hour = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] and int(time[1]) <= 12 else int(time[1])
    try:
        return str(datetime(int(year), month, int(day), hour, int(time[2]))).removesuffix(":00")
    except ValueError:
        return ""
