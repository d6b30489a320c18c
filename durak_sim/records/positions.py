"""Setting a game up by hand, and stepping it from Python."""

from collections.abc import Mapping, Sequence

from durak_sim.common.errors import InputError
from durak_sim.game.bout import ask, ask_defender, ask_throwers, limit_against, open_bout, turn_the_attack
from durak_sim.game.cardsets import ACE, rank_of, same_suit
from durak_sim.game.notation import Card, Cards, show, singles
from durak_sim.game.seats import only, steps_between, team_number
from durak_sim.game.state import DEFEND, LEAD, SET, GameState, game_in
from durak_sim.native.intrinsics import count
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers
from durak_sim.rules import Rules

CARDS_OF_A_RANK = 4


def check_cards(rules: Rules, piles: Mapping[str, Sequence[Card]]) -> Cards:
    """Refuses a card that is not in the deck, or that occurs twice. Returns the set of all the cards.

    The keys of `piles` are the names that an error message uses, such as "your hand".
    """
    deck = rules.cards
    pile_of: dict[Card, str] = {}
    for pile, cards in piles.items():
        for card in cards:
            if not card & deck:
                raise _not_in_the_deck(rules, card)
            if card in pile_of:
                raise _given_twice(card, pile_of[card], pile)
            pile_of[card] = pile
    return sum(pile_of.keys())


def _not_in_the_deck(rules: Rules, card: Card) -> InputError:
    lowest_card = singles(rules.cards)[0]
    lowest_rank = show(lowest_card)[0]
    ranks_needed = ACE - rank_of(card) + 1
    return InputError(
        f"{show(card)} is not in a deck of {rules.deck}, whose lowest rank is {lowest_rank}. "
        f"It needs deck={CARDS_OF_A_RANK * ranks_needed} or more."
    )


def _given_twice(card: Card, first_pile: str, second_pile: str) -> InputError:
    if first_pile == second_pile:
        return InputError(f"{show(card)} is twice in {first_pile}. Each card exists once.")
    return InputError(f"{show(card)} is both in {first_pile} and in {second_pile}. Each card exists once.")


def set_up(
    rules: Rules, trump: Card, hands: Sequence[Sequence[Card]], stock: Sequence[Card], turn: int, takes: int = 0
) -> GameState:
    """Returns a game at the start of a bout. `turn` is the seat to lead, and `takes` the takes in a row so far.

    Cards that are not given are discards. Seats without cards have gone out, in the order of their numbers.
    """
    in_play = _check_layout(rules, trump, hands, stock)
    if not 0 <= turn < rules.players:
        raise InputError(f"the attacker must be a seat from 0 to {rules.players - 1}, not {turn}.")

    game = GameState.under(rules)
    game.hands[: rules.players] = [sum(hand) for hand in hands]
    seat_players(game, rules, [bool(hand) for hand in hands])
    game.trump_card = trump
    game.trumps = same_suit(trump) & rules.cards
    game.discards = rules.cards & ~in_play
    game.seen = game.discards | trump
    lay_stock(game, rules, stock)
    game.bout = takes
    game.takes_in_row = takes
    open_bout_at(game.array, turn)
    return game


def _check_layout(rules: Rules, trump: Card, hands: Sequence[Sequence[Card]], stock: Sequence[Card]) -> Cards:
    """Refuses hands and a stock that the rules' deck cannot give. Returns all their cards."""
    if len(hands) != rules.players:
        raise InputError(f"there are {len(hands)} hands for {rules.players} players.")
    check_cards(rules, {"the trump": [trump]})
    piles = {f"the hand of seat {seat}": hand for seat, hand in enumerate(hands)}
    piles["the stock"] = stock
    in_play = check_cards(rules, piles)
    if stock and stock[-1] != trump:
        raise InputError(f"the face-up trump {show(trump)} is drawn last, but the stock ends with {show(stock[-1])}.")
    return in_play


def lay_stock(game: GameState, rules: Rules, stock: Sequence[Card]) -> None:
    """Puts `stock` into a game that has not been dealt. Its first card is drawn first."""
    game.drawn = rules.deck - len(stock)
    top = game.top  # top[i] is the set of the deck's first i cards
    for place, card in enumerate(stock, game.drawn):
        top[place + 1] = top[place] | card


def seat_players(game: GameState, rules: Rules, still_in: Sequence[bool]) -> None:
    """Sets who is still in. The seats that are out get their finishing places in seat order."""
    seats_in = [seat for seat, is_in in enumerate(still_in) if is_in]
    sides_in = {team_number(seat) for seat in seats_in} if rules.teams else set(seats_in)
    if len(sides_in) < 2:
        raise InputError("the round is already over: at most one side holds cards.")
    game.playing = sum(only(seat) for seat in seats_in)

    last_place = rules.players - 1
    next_place = 0
    for seat, is_in in enumerate(still_in):
        if is_in:
            game.places[seat] = last_place
        else:
            game.places[seat] = next_place
            next_place += 1


@entry
def open_bout_at(game_array: Integers, turn: int) -> None:
    open_bout(game_in(game_array, 0), turn)


@inline
def _set_room(game: GameState) -> None:
    """Works out how many attack cards may still be added to a table that was laid by hand."""
    attacks = count(game.table ^ game.defences)
    # The limit depends on the defender's hand before any defence, so the defences go back into it for a moment.
    game.hands[game.defender] ^= game.defences
    limit = limit_against(game, game.hands[game.defender])
    game.hands[game.defender] ^= game.defences
    game.room = limit - attacks


@entry
def ask_seat(game_array: Integers, phase: int, seat: int) -> bool:
    """Asks `seat` to move, on a table that was laid by hand. Returns False if the rules give it no decision."""
    game = game_in(game_array, 0)
    _set_room(game)
    if game.room < 0:
        return False
    if phase == DEFEND:
        reached = ask_defender(game)
    elif phase == LEAD:
        reached = ask(game, LEAD, game.attacker, game.hands[game.attacker])
    elif phase == SET:
        addable = game.hands[game.attacker] & game.ranks if game.room else 0
        reached = ask(game, SET, game.attacker, addable)
    else:
        reached = ask_throwers(game, phase, steps_between(game, game.attacker, seat))
    has_a_card = (game.legal | game.transfers) != 0
    return reached == phase and game.seat == seat and has_a_card


@entry
def pass_roles_on(game_array: Integers) -> None:
    """Changes who attacks and who defends as a transfer does, and nothing else."""
    turn_the_attack(game_in(game_array, 0))
