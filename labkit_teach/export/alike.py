"""Finding written answers that are nearly the same, without comparing every pair."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping

from labkit_teach.handout_text import word_pairs, words

TABLE_OR_CODE = re.compile(r"^ *\|.*|^```(?s:.*?)(?:^```|\Z)", re.M)  # the whole class pastes the same results
FEWEST_PAIRS = 18  # shorter answers are alike by nature
SAME = 0.6  # the share of the shorter answer's word pairs that the other must have
CLUES = 6  # how many of its rarest phrases lead an answer to others
LEADS = 2  # how many earlier answers it is compared with, for each clue


def alike[Key: Hashable](texts: Mapping[Key, str], question: str) -> list[list[Key]]:
    """Groups of nearly the same text. Words taken from the question do not count."""
    asked = word_pairs(question)
    pairs: dict[Key, set[tuple[str, str]]] = {}
    phrases: dict[Key, dict[tuple[str, ...], None]] = {}
    for key, text in texts.items():
        said = words(TABLE_OR_CODE.sub("", text))
        if len(own := set(zip(said, said[1:])) - asked) >= FEWEST_PAIRS:
            pairs[key] = own
            phrases[key] = dict.fromkeys(zip(said, said[1:], said[2:], said[3:]))
    users = Counter(phrase for used in phrases.values() for phrase in used)

    holders: dict[tuple[str, ...], list[Key]] = defaultdict(list)
    groups: dict[Key, list[Key]] = {}  # by their first member, which each later one resembles
    first_of: dict[Key, Key] = {}
    for key, own in pairs.items():
        shared = sorted((phrase for phrase in phrases[key] if users[phrase] > 1), key=users.__getitem__)
        earlier = [holders[phrase] for phrase in shared if phrase in holders][:CLUES]
        candidates = dict.fromkeys(first_of[other] for keys in earlier for other in keys)
        matches = (other for other in candidates if len(own & pairs[other]) >= SAME * min(len(own), len(pairs[other])))
        first_of[key] = next(matches, key)
        groups.setdefault(first_of[key], []).append(key)
        for phrase in shared:
            if len(holders[phrase]) < LEADS:
                holders[phrase].append(key)
    return [group for group in groups.values() if len(group) > 1]
