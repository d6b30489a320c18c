"""What may have been meant by a text that cannot be read. A correction is only ever offered in a message."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from durak_sim.playbooks.forms import LINKS
from durak_sim.playbooks.grammar import EXTREMES, is_known
from durak_sim.playbooks.lines import PHASE_NAMES
from durak_sim.playbooks.words import NAMES

LONGEST_CORRECTED = 200  # characters
LEAST_LIKENESS = 0.74  # of an unknown word to the known one that is offered for it, by difflib's ratio
KEYWORDS = ("prefer", "avoid", "if", "and", "or", "not", "while", "until", "unless", "trumps", *EXTREMES, *PHASE_NAMES)
# What was probably meant, by what was typed.
LIKELY = {
    rf"^only (.+?) (?={LINKS}|in the)": r"\1 only ",
    r"\bnever ever\b": "never",
    r"^opening\b": "lead",
    r"\bcheap(?:est)? (?=(?!(?:and|or|card|that|you|i)\b)\w)": "lowest ",
    r"\bdear(?:est)? (?=(?!(?:and|or|card)\b)\w)": "highest ",
    r"\bplain pairs\b": "plain_pair",
    r"\bsingletons?\b": "suit_length == 1",
    r"\b(for|until|till) the end\b(?! game)": r"\1 the endgame",
    r"\b(?:only|just) (?=\d|one|two|three|four|five|six)": "at most ",
    r"\b(have|hold|has) (?=(?!no\b|a\b|0|only\b)\w+ (?:trump|plain))": r"\1 at least ",
    r"\b(?:you|i) (?:can'?t|cannot) beat (?:them all|everything|all(?: the)? cards)\b": "lost_anyway",
    r"(?<=: )always\b(?= if|$)": "avoid pass",
    r"\b(?:low|lower|small|smallest|weak|weakest)\b": "lowest",
    r"\b(?:high|higher|big|biggest|strong|strongest)\b": "highest",
    r"(?<!take) (?:over|before|rather than|instead of|to) \w+(?: cards?)?(?=$| if\b| when\b)": "",
    r"\b(?:the )?same suit\b": "plain",
    r"\b(?:early(?: on| in the game)?|in the early game|at the start)\b": "if stock > 0",
    r"\b(?:late(?: in the game)?|at the end)\b": "if stock == 0",
}


def _nearest_word(match: re.Match[str]) -> str:
    typed = match[0]
    if is_known(typed) or typed in KEYWORDS:
        return typed
    nearest = get_close_matches(typed, [*KEYWORDS, *NAMES], n=1, cutoff=LEAST_LIKENESS)
    return nearest[0] if nearest else typed


def _variants(text: str) -> Iterator[str]:
    """The text, and then up to three variants: a colon after its phase, `or` for `and`, and a phase put in front."""
    yield text
    yield re.sub(r"^(\w+) (?=prefer|avoid)", r"\1: ", text)
    yield text.replace(" and ", " or ")
    if ":" not in text:
        phase = "lead" if text.startswith("prefer") else "attack"
        yield f"{phase}: {text}"


def corrections_of(text: str) -> Iterator[str]:
    """Texts that may have been meant, the likeliest first."""
    if len(text) > LONGEST_CORRECTED:
        return
    for form, meant in LIKELY.items():
        text = re.sub(form, meant, text)
    yield from _variants(text)
    respelled = re.sub(r"\w+", _nearest_word, text)
    yield from _variants(respelled)
