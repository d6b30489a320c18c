"""Idle lines: the lines of a playbook that can never apply under any of the rules that a study plays."""

from collections.abc import Sequence

from durak_sim.common.wording import joined
from durak_sim.playbooks.reach import idle_lines
from durak_sim.playbooks.reading import read_line
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules

MOST_LINES_NAMED = 10  # in one sentence; the rest are only counted


def name_idle_lines(player: Entrant, all_rules: Sequence[Rules], in_a_match: bool) -> str:
    """Names the lines that are idle under all these rules, as in "lines 2 and 5 of NAME". Returns "" if none is."""
    lines = [read_line(text) for text in player.lines]
    idle_by_rules = [set(idle_lines(lines, rules, in_a_match)) for rules in all_rules]
    always_idle = sorted(set.intersection(*idle_by_rules))
    if not always_idle:
        return ""
    noun = "lines" if len(always_idle) > 1 else "line"
    numbers = joined([str(number) for number in always_idle], MOST_LINES_NAMED)
    return f"{noun} {numbers} of {player.name}"
