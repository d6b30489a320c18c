"""The table of a typed position: reading it, checking it, and laying it in a game.

In "7S/9S 7D ^7H" the 9S has beaten the 7S, and the 7D is open, which means unbeaten. The 7H is a shown trump: it
was shown to pass the attack on, and stayed in its hand.
"""

import re
from typing import Any, NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.game.bout import cards_can_wait, leads_sets, queue
from durak_sim.game.cardsets import beaters, same_rank
from durak_sim.game.history import note, recall_last_cards
from durak_sim.game.notation import Card, Cards, card_list, parse_card, show
from durak_sim.game.state import ATTACKED, BEAT, SHOWED, GameState, Phase
from durak_sim.rules import Rules

MOST_WAITING = 3  # open cards that can queue behind the one to beat: the other three of its rank

_SHOWN = re.compile(r"\^\s*([^\s,;]+)")
_BEATEN_BY = re.compile(r"\s*[/>:-]\s*")
_SEPARATOR = re.compile(r"[\s,;]+")
_CANNOT_BE_SHOWN = "only the trump of the rank that was led can be shown, and once in a bout."
# The rule changes that an error may suggest because they allow more tables, each under the flag that makes it.
_LOOSER_RULES: dict[str, dict[str, Any]] = {
    "--set lead=set": {"lead": "set"},
    "--set transfer=true": {"transfer": True},
    "--set pile_on=true": {"pile_on": True},
}


class Pair(NamedTuple):
    attack: Card
    defence: Card = 0  # the card that beat it, if any


class TypedTable(NamedTuple):
    pairs: list[Pair]  # in the order typed
    shown: Card = 0  # the trump that was shown in this bout, if any

    @property
    def cards(self) -> list[Card]:
        """All the cards on the table, in the order typed."""
        cards = []
        for pair in self.pairs:
            cards.append(pair.attack)
            if pair.defence:
                cards.append(pair.defence)
        return cards

    @property
    def beaten(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.defence]

    @property
    def unbeaten(self) -> list[Pair]:
        return [pair for pair in self.pairs if not pair.defence]

    @property
    def usual_phase(self) -> Phase:
        """The phase to assume if none was typed."""
        if not self.pairs:
            return Phase.LEAD
        return Phase.DEFEND if self.unbeaten else Phase.THROW


def read_table(rules: Rules, text: str, trumps: Cards) -> TypedTable:
    marked = [parse_card(name) for name in _SHOWN.findall(text)]
    if not marked:
        return TypedTable(_read_pairs(text))
    shown = marked[0]
    if not (rules.transfer and rules.show_trump):
        raise InputError(f"{show(shown)} can be shown only with --set transfer=true --set show_trump=true.")
    if len(marked) > 1:
        raise InputError(_CANNOT_BE_SHOWN)
    pairs = _read_pairs(_SHOWN.sub(" ", text))
    if not pairs or not shown & trumps & same_rank(pairs[0].attack):
        raise InputError(_CANNOT_BE_SHOWN)
    return TypedTable(pairs, shown)


def _read_pairs(text: str) -> list[Pair]:
    with_slashes = _BEATEN_BY.sub("/", text.strip())
    pairs = []
    for token in _SEPARATOR.split(with_slashes):
        attack, _, defence = token.partition("/")
        if defence:
            pairs.append(Pair(parse_card(attack), parse_card(defence)))
        else:
            pairs += [Pair(card) for card in card_list(attack)]
    return pairs


def check_table(rules: Rules, table: TypedTable, trumps: Cards, phase: Phase) -> None:
    """Refuses a table that cannot have come about in this phase."""
    _check_pairs(table.pairs, trumps)
    if _can_come_about(rules, table, phase):
        return
    cards = f"{len(table.unbeaten)} of {len(table.pairs)} attack cards unbeaten"
    message = f"the phase {phase.name.lower()} cannot come about with {cards} under these rules."
    remedies = []
    for setting, change in _LOOSER_RULES.items():
        if _can_come_about(rules.model_copy(update=change), table, phase):
            remedies.append(setting)
    if remedies:
        message += f" It can with {' or '.join(remedies)}."
    raise InputError(message)


def _check_pairs(pairs: list[Pair], trumps: Cards) -> None:
    ranks = 0
    for attack, defence in pairs:
        if defence and not defence & beaters(attack, trumps):
            raise InputError(f"{show(defence)} does not beat {show(attack)}.")
        if ranks and not attack & ranks:
            raise InputError(f"{show(attack)} matches no rank laid before it. Write a beaten card as 6S/7S, in order.")
        ranks |= same_rank(attack | defence)


def _can_come_about(rules: Rules, table: TypedTable, phase: Phase) -> bool:
    """Whether the rules can reach this phase with the table's numbers of beaten and unbeaten cards."""
    attacks = len(table.pairs)
    unbeaten = len(table.unbeaten)
    if phase == Phase.LEAD:
        return attacks == 0
    if phase == Phase.SET:
        return attacks > 0 and unbeaten == attacks and leads_sets(GameState.under(rules))
    if phase == Phase.DEFEND:
        return unbeaten == 1 or (unbeaten > 1 and cards_can_wait(GameState.under(rules)))
    if phase == Phase.THROW:
        return attacks > 0 and unbeaten == 0
    return unbeaten > 0 and rules.pile_on


def lay_table(game: GameState, table: TypedTable) -> None:
    """Puts the cards on the table of a bout that has been opened, and into its history."""
    game.shown = table.shown
    # People beat the open cards in any order, but the engine beats the oldest first.
    for attack, defence in table.beaten + table.unbeaten:
        note(game, ATTACKED, game.attacker, attack)
        is_lead = not game.table
        if table.shown and is_lead:
            note(game, SHOWED, _seat_that_showed(game, table.shown), table.shown)
        if defence:
            note(game, BEAT, game.defender, defence)
            game.defences |= defence
            game.settled |= attack | defence
        game.table |= attack | defence
    game.ranks = same_rank(game.table)
    recall_last_cards(game)
    _queue_open_cards(game, [pair.attack for pair in table.unbeaten])


def _seat_that_showed(game: GameState, shown: Card) -> int:
    """The seat that holds the shown trump, or the attacker if it has been played since."""
    for seat, hand in enumerate(game.hands):
        if hand & shown:
            return seat
    return game.attacker


def _queue_open_cards(game: GameState, cards: list[Card]) -> None:
    if not cards:
        game.to_beat = 0
        return
    oldest, *waiting = cards
    game.to_beat = oldest
    for card in waiting[:MOST_WAITING]:
        queue(game, card)
