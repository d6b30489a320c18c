"""Setting a game up by hand, and stepping it from Python."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from durak_sim.common.errors import InputError
from durak_sim.game.bout import ask, ask_defender, ask_throwers, limit_against, open_bout, turn_the_attack
from durak_sim.game.cardsets import rank_of, same_suit
from durak_sim.game.notation import Card, Cards, show, singles
from durak_sim.game.seats import steps_between
from durak_sim.game.state import DEFEND, LEAD, SET, GameState, game_in
from durak_sim.native.intrinsics import count
from durak_sim.native.jit import entry
from durak_sim.native.structs import Integers
from durak_sim.rules import Rules


def check_cards(rules: Rules, piles: dict[str, Sequence[Card]]) -> Cards:
    """All the cards of the named piles, each of which must be in the deck, once."""
    found: dict[Card, str] = {}
    for pile, cards in piles.items():
        for card in cards:
            if not card & rules.cards:
                lowest = show(singles(rules.cards)[0])[0]
                raise InputError(
                    f"{show(card)} is not in a deck of {rules.deck}, whose lowest rank is {lowest}. "
                    f"It needs deck={4 * (13 - rank_of(card))} or more."
                )
            if card in found:
                where = f"twice in {pile}" if found[card] == pile else f"both in {found[card]} and in {pile}"
                raise InputError(f"{show(card)} is {where}. Each card exists once.")
            found[card] = pile
    return reduce(or_, found, 0)


def set_up(
    rules: Rules, trump: Card, hands: Sequence[Sequence[Card]], stock: Sequence[Card], turn: int, takes: int = 0
) -> GameState:
    """The start of a bout, after so many `takes` in a row.

    Absent cards are discards, and seats without cards are out, in seat order.
    """
    if len(hands) != rules.players:
        raise InputError(f"there are {len(hands)} hands for {rules.players} players.")
    check_cards(rules, {"the trump": [trump]})
    in_play = check_cards(
        rules, {f"the hand of seat {seat}": hand for seat, hand in enumerate(hands)} | {"the stock": stock}
    )
    if stock and stock[-1] != trump:
        raise InputError(f"the shown trump {show(trump)} is drawn last, but the stock ends with {show(stock[-1])}.")
    if not 0 <= turn < rules.players:
        raise InputError(f"the attacker must be a seat from 0 to {rules.players - 1}, not {turn}.")
    game = GameState.under(rules)
    game.hands[: rules.players] = [sum(hand) for hand in hands]
    seat_players(game, rules, [bool(hand) for hand in hands])
    game.trump_card = trump
    game.trumps = same_suit(trump) & rules.cards
    game.discards = rules.cards & ~in_play
    game.seen = game.discards | trump
    game.drawn = rules.deck - len(stock)
    for place, card in enumerate(stock, game.drawn):
        game.top[place + 1] = game.top[place] | card
    game.bout = game.takes_in_row = takes
    begin(game.array, turn)
    return game


def seat_players(game: GameState, rules: Rules, still_in: Sequence[bool]) -> None:
    if len({seat % 2 if rules.teams else seat for seat, playing in enumerate(still_in) if playing}) < 2:
        raise InputError("the round is already over: at most one side holds cards.")
    game.playing = sum(playing << seat for seat, playing in enumerate(still_in))
    for seat, playing in enumerate(still_in):
        game.places[seat] = rules.players - 1 if playing else list(still_in[:seat]).count(False)


@entry
def begin(words: Integers, turn: int) -> None:
    game = game_in(words, 0)
    open_bout(game, turn)


@entry
def ask_again(words: Integers, phase: int, seat: int) -> bool:
    """With a table laid by hand, asks `seat`. Returns False if the rules give that player no decision."""
    game = game_in(words, 0)
    # The limit was set when the defender still held the cards that have beaten.
    game.hands[game.defender] ^= game.defences
    game.room = limit_against(game, game.hands[game.defender]) - count(game.table ^ game.defences)
    game.hands[game.defender] ^= game.defences
    if game.room < 0:
        return False
    if phase == DEFEND:
        reached = ask_defender(game)
    elif phase == LEAD:
        reached = ask(game, LEAD, game.attacker, game.hands[game.attacker])
    elif phase == SET:
        reached = ask(game, SET, game.attacker, game.hands[game.attacker] & game.ranks if game.room else 0)
    else:
        reached = ask_throwers(game, phase, steps_between(game, game.attacker, seat))
    return reached == phase and game.seat == seat and game.legal | game.transfers != 0


@entry
def as_after_a_transfer(words: Integers) -> None:
    """Changes who attacks and who defends, and nothing else."""
    turn_the_attack(game_in(words, 0))
