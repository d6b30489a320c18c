"""A playbook as a strategy. Its function is put together from declared words and numbers, never from a file's text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from durak_sim.game.cardsets import ALL
from durak_sim.game.notation import PASS
from durak_sim.native.jit import written
from durak_sim.playbooks import move_sets
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.logic import AtLeast, Negation, Term, described_by, term_of
from durak_sim.playbooks.words import WORDS
from durak_sim.players.plugins.parameters import Parameter, Value
from durak_sim.players.plugins.strategy import Strategy
from durak_sim.views.partial import narrowed

WITHOUT_LINE = "without_line"  # every playbook's parameter: the number of a line to leave out, or 0
# What the written function can call. These names start with an underscore, to keep clear of the base's parameters.
_MEANINGS = {f"_{word.name}": word.meaning for word in WORDS}
_HELPERS = {
    "_narrowed": narrowed,
    "_moves_with": move_sets.moves_with,
    "_legal_set": move_sets.legal_set,
    "_keep": move_sets.keep,
    "_transfers_in": move_sets.transfers_in,
    "_shows_in": move_sets.shows_in,
    "_or_cheapest": move_sets.or_cheapest,
    "_of_extreme_rank": move_sets.of_extreme_rank,
}


def _source_of_a_word(term: AtLeast) -> str:
    word = term.word
    least = str(term.least)
    if term.other:
        least += f" + _{term.other.name}(_view)"
    if not word.about_a_card:
        return f"-int(_{word.name}(_view) >= {least})"  # -1 is every move
    arguments = f"_view, {least}" if word.unit else "_view"
    call = f"_{word.name}({arguments})"
    return call if word.names_moves else f"_moves_with(_view, {call})"


def _source_of(term: Term) -> str:
    """A Python expression for the moves that fit the term."""
    if isinstance(term, AtLeast):
        return _source_of_a_word(term)
    if isinstance(term, Negation):
        return f"(~{_source_of(term.part)} & {term.among})"
    if not term.parts:
        return f"({move_sets.EVERY_MOVE})"
    all_parts = " & ".join(_source_of(part) for part in term.parts)
    return f"({all_parts})"


def _statements_of_a_line(line: Line, number: int) -> list[str]:
    """The statements that narrow the moves in `_left` by this line."""
    tests = [f"{line.phase_bits} >> _view.phase & 1", f"{WITHOUT_LINE} != {number}"]
    if line.condition:
        tests.append(_source_of(term_of(line.condition)))
    fitting = _source_of(described_by(line))
    if line.extreme:
        is_highest = line.extreme == "highest"
        fitting = f"_of_extreme_rank(_view, _left & {fitting}, {is_highest})"
    kept = fitting if line.prefers else f"~{fitting}"
    return [f"if {' and '.join(tests)}:", f" _left = _keep(_left, {kept})"]


def _statements_asking_the_base(base: Strategy, values: Mapping[str, Value]) -> list[str]:
    arguments = ["_rest"]
    for name in base.parameters:
        if name == WITHOUT_LINE:
            arguments.append(str(values[name]))  # the parameter of this name is the upper playbook's own
        else:
            arguments.append(name)
    return [
        f"if _left == {move_sets.PASSING}: return {PASS}",
        f"_rest = _narrowed(_view, _left & {ALL}, _transfers_in(_view, _left), _shows_in(_view, _left))",
        f"return _or_cheapest(_view, _left, _base({', '.join(arguments)}))",
    ]


def strategy_of(lines: Sequence[Line], base: Strategy, values: Mapping[str, Value]) -> Strategy:
    """The strategy of some lines. It has the parameters of its base, with `values` for their defaults."""
    parameters = {name: replace(parameter, default=values[name]) for name, parameter in base.parameters.items()}
    parameters[WITHOUT_LINE] = Parameter(WITHOUT_LINE, int, 0, None)
    source = [f"def playbook(_view, {', '.join(parameters)}):", "_left = _legal_set(_view)"]
    for number, line in enumerate(lines, 1):
        source += _statements_of_a_line(line, number)
    source += _statements_asking_the_base(base, values)
    names: dict[str, Any] = {**_MEANINGS, **_HELPERS, "_base": base}
    function = written("playbook", "\n ".join(source), names)
    return Strategy(function, parameters)
