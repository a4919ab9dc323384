"""What changed in an answer or in code since it was marked."""

import re
from difflib import SequenceMatcher

from markupsafe import Markup, escape

MOST_WORDS = 3000  # comparing takes quadratic time


def differences(before: str, after: str) -> tuple[Markup, Markup]:
    """Both texts, with the words that went and the words that came."""
    old, new = (re.findall(r"\S+\s*|\s+", text) for text in (before, after))
    if max(len(old), len(new)) > MOST_WORDS:
        return escape(before), escape(after)
    left, right = [], []
    matcher = SequenceMatcher(None, [word.strip() for word in old], [word.strip() for word in new])
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        went, came = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        left.append(went if action == "equal" or not went else Markup("<del>{}</del>").format(went))
        right.append(came if action == "equal" or not came else Markup("<ins>{}</ins>").format(came))
    return Markup().join(left), Markup().join(right)
