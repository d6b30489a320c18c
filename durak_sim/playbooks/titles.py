"""Whether the first line of a playbook is its title. A line of advice with a typo must never pass for a title."""

import re
from difflib import get_close_matches
from functools import cache

from durak_sim.playbooks.forms import AVOID, COURT_NAMES, LINKS, PHASE_FORMS, PREFER, RANK_NAMES
from durak_sim.playbooks.spelling import plain_text
from durak_sim.playbooks.words import NAMES

SLIP_LIKENESS = 0.8  # by difflib's ratio; a word this similar to a word of advice may be a typo for it
SHORTEST_MISTYPED = 4  # letters; a shorter word of advice counts only as it is spelled
OTHER_VERBS = ("open", "toss", "beat", "cover", "defence", "defense", "take", "pick", "pass", "transfer")
ADVERBS = ("never", "don't", "dont", "not", "no", "always", "only")
OTHER_NOUNS = ("everything", "anything", "endgame", "base", "pair", "card", "sixes")


@cache
def _words_of_advice() -> frozenset[str]:
    """The words with which a line says what to do, with which cards, or when."""
    words = {*PHASE_FORMS, *OTHER_VERBS, *ADVERBS, *OTHER_NOUNS, *NAMES, *COURT_NAMES}
    words.update(f"{name}s" for name in RANK_NAMES)
    for forms in (PREFER, AVOID, LINKS):
        for form in forms.split("|"):
            first_word = form.split()[0]
            words.add(first_word)
    words.remove("as")  # of "as long as"
    return frozenset(words)


def may_be_mistyped(typed: str, words: list[str]) -> bool:
    """Whether the typed word has the same letters as one of these words, or is very like one."""
    if any(sorted(typed) == sorted(word) for word in words):
        return True
    return bool(get_close_matches(typed, words, n=1, cutoff=SLIP_LIKENESS))


def _is_a_word_of_advice(typed: str) -> bool:
    known = _words_of_advice()
    stems = {typed, typed.removesuffix("s"), typed.removesuffix("ing")}
    if stems & known:
        return True
    with_the_same_initial = [word for word in known if word[0] == typed[0] and len(word) >= SHORTEST_MISTYPED]
    return may_be_mistyped(typed, with_the_same_initial)


def is_title(typed: str) -> bool:
    """Whether a first line is a title: it has no word of advice, list number, bullet, sign or text after a colon."""
    text = re.sub(r"^title ?:", "", plain_text(typed))
    has_a_number_or_bullet = re.match(r"\(?\d+[.):]|[*•–]", typed)
    has_a_sign_or_colon = re.search(r"[<>=]|:.", text)
    if has_a_number_or_bullet or has_a_sign_or_colon:
        return False
    words = set()
    for word in re.findall(r"[\w']+", text):
        words.add(word)
        words.update(word.split("_"))
    return not any(_is_a_word_of_advice(word) for word in words if word)
