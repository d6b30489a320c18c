"""A leak in a player's words."""

STAGE_WORDS = {
    "early": "in the first half of the stock",
    "middle": "in the second half of the stock",
    "endgame": "once the stock is empty",
}
STAGE_TITLES = {"early": "Early", "middle": "Middle", "endgame": "No stock"}
_VERBS = {"lead": ("led", "leading"), "set": ("added", "adding"), "defend": ("beat with", "beating with")}
_VERBS |= {"throw": ("threw in", "throwing in"), "pile": ("piled on", "piling on")}
_PLAIN = {"take": ("took", "taking"), "pass": ("passed", "passing")}
_PLAIN |= {"transfer": ("transferred", "transferring"), "show": ("showed the trump", "showing the trump")}
_CARDS = {
    "lowest trump": "{} lowest trump",
    "higher trump": "a higher trump",
    "pair": "one of a pair",
    "lowest card": "{} lowest card",
    "higher card": "a higher card",
}


def leak_in_words(stage: str, phase: str, played: str, better: str, whose: str = "its") -> str:
    """A leak in words, such as "Early: took instead of beating with its lowest trump"."""
    return f"{STAGE_TITLES[stage]}: {choice_in_words(phase, played, better).format(whose, whose)}"


def choice_in_words(phase: str, played: str, better: str) -> str:
    """The same without its stage, and with {} for whose cards they are."""
    did = _PLAIN[played][0] if played in _PLAIN else f"{_VERBS[phase][0]} {_CARDS[played]}"
    if played == better:
        return f"{did}, but the wrong one"
    if better in _PLAIN:
        instead = _PLAIN[better][1]
    else:
        instead = f"{_VERBS[phase][1]} {_CARDS[better]}" if played in _PLAIN else _CARDS[better]
    return f"{did} instead of {instead}"
