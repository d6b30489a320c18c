"""A playbook as a strategy. Its function is put together from declared words and numbers, never from a file's text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from durak_sim.game.cardsets import ALL
from durak_sim.game.notation import PASS
from durak_sim.native.jit import written
from durak_sim.playbooks import move_sets
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.logic import AtLeast, Both, Term, described_by, term_of
from durak_sim.playbooks.words import WORDS
from durak_sim.players.plugins.parameters import Parameter, Value
from durak_sim.players.plugins.strategy import Strategy
from durak_sim.views.partial import narrowed

WITHOUT_LINE = "without_line"  # every playbook's parameter: the number of a line to leave out, or 0
# All names here start with an underscore, to keep clear of the base's parameters.
_NAMES = {f"_{word.name}": word.meaning for word in WORDS} | {"_narrowed": narrowed}
_NAMES |= {
    f"_{name}": getattr(move_sets, name)
    for name in ("moves_with", "legal_set", "keep", "transfers_in", "shows_in", "or_cheapest", "of_extreme_rank")
}


def _source(term: Term) -> str:
    if isinstance(term, Both):
        return f"({' & '.join(map(_source, term.parts)) or -1})"
    if not isinstance(term, AtLeast):
        return f"(~{_source(term.part)} & {term.among})"
    word = term.word
    least = f"{term.least} + _{term.other.name}(_view)" if term.other else term.least
    if not word.about_a_card:
        return f"-int(_{word.name}(_view) >= {least})"
    cards = f"_{word.name}(_view, {least})" if word.unit else f"_{word.name}(_view)"
    return cards if word.names_moves else f"_moves_with(_view, {cards})"


def strategy_of(lines: Sequence[Line], base: Strategy, values: Mapping[str, Value]) -> Strategy:
    """The strategy of some lines. It has the parameters of its base, with `values` for their defaults."""
    parameters = {name: replace(one, default=values[name]) for name, one in base.parameters.items()}
    parameters[WITHOUT_LINE] = Parameter(WITHOUT_LINE, int, 0, None)
    handed_on = "".join(f", {values[name] if name == WITHOUT_LINE else name}" for name in base.parameters)
    source = [f"def playbook(_view, {', '.join(parameters)}):", "_left = _legal_set(_view)"]
    for number, line in enumerate(lines, 1):
        condition = f" and {_source(term_of(line.condition))}" if line.condition else ""
        source.append(f"if {line.phase_bits} >> _view.phase & 1 and {WITHOUT_LINE} != {number}{condition}:")
        fitting = _source(described_by(line))
        if line.extreme:
            fitting = f"_of_extreme_rank(_view, _left & {fitting}, {line.extreme == 'highest'})"
        source.append(f" _left = _keep(_left, {'' if line.prefers else '~'}{fitting})")
    source += [
        f"if _left == {move_sets.PASSING}: return {PASS}",
        f"_rest = _narrowed(_view, _left & {ALL}, _transfers_in(_view, _left), _shows_in(_view, _left))",
        f"return _or_cheapest(_view, _left, _base(_rest{handed_on}))",
    ]
    function: Any = written("playbook", "\n ".join(source), _NAMES | {"_base": base})
    return Strategy(function, parameters)
