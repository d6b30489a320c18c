"""Completing a typed position: how many cards each seat holds, and where the cards go that were not typed."""

from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.values import items, named_whole
from durak_sim.common.wording import plural
from durak_sim.game.notation import Card, Cards, show, singles
from durak_sim.game.state import GameState
from durak_sim.native.intrinsics import count
from durak_sim.records.positions import lay_stock
from durak_sim.records.typed_cards import TypedCards
from durak_sim.rules import Rules


class Guessing(NamedTuple):
    """What to do about the facts that were not given."""

    is_free: bool  # whether guesses need no mention, since any game that gives the player's View will do
    notes: list[str]  # unless `is_free`, this gets a sentence for each assumption


def read_hand_sizes(rules: Rules, counts: object, cards: TypedCards) -> list[int]:
    """The size of each seat's hand. `counts` lists all seats in order, or the others from the player's left."""
    yours = len(cards.hand)
    sizes = [named_whole("a hand's count", size, 0, rules.deck) for size in items(counts)]
    if len(sizes) == rules.players - 1:
        from_you = [yours, *sizes]
        sizes = [from_you[(seat - cards.seat) % rules.players] for seat in range(rules.players)]
    if len(sizes) != rules.players:
        raise InputError(f"counts has {len(sizes)} numbers for {rules.players} players. Give one for each seat.")
    if sizes[cards.seat] != yours:
        raise InputError(f"counts gives seat {cards.seat} {sizes[cards.seat]} cards, but its hand has {yours}.")
    return sizes


def assume_hand_sizes(game: GameState, rules: Rules, cards: TypedCards, guessing: Guessing) -> list[int]:
    """The size of each seat's hand where no counts were given. Each rule overrides the one before it:

    1. Everyone began the bout with a full hand.
    2. In a game of two with the stock and the discards given, the opponent holds all the other cards.
    3. If the stock is gone and the sizes do not add up to the deck, another seat that has known cards holds just
       those. This is not done if guessing is free. Each size that is then assumed is noted.
    """
    sizes = _sizes_after_full_hands(game, rules, cards)
    out_of_hands = len(cards.table.cards) + len(cards.discards)
    if rules.players == 2 and cards.stock is not None and cards.discards:
        opponent = 1 - cards.seat  # they hold every card that is nowhere else
        sizes[opponent] = max(rules.deck - len(cards.hand) - out_of_hands - cards.stock, 0)
    sizes[cards.seat] = len(cards.hand)

    adds_up = sum(sizes) + out_of_hands == rules.deck
    if guessing.is_free or adds_up or not _is_stock_gone(game, cards):
        return sizes
    for seat in range(rules.players):
        known = cards.known.get(seat, ())
        if seat != cards.seat and not known:
            held = plural(sizes[seat], "card")
            guessing.notes.append(f"Seat {seat} is taken to hold {held}. If it does not, give --counts.")
        elif seat != cards.seat and len(known) < sizes[seat]:
            sizes[seat] = len(known)
            guessing.notes.append(
                f"Seat {seat} is taken to hold just the cards of --known. If it has more, give --counts."
            )
    return sizes


def _sizes_after_full_hands(game: GameState, rules: Rules, cards: TypedCards) -> list[int]:
    """The sizes if all began the bout with a full hand, but at least the number of each seat's known cards."""
    played = {game.attacker: len(cards.table.pairs), game.defender: len(cards.table.beaten)}
    sizes = []
    for seat in range(rules.players):
        left = rules.hand - played.get(seat, 0)
        sizes.append(max(left, count(game.hands[seat])))
    return sizes


def _is_stock_gone(game: GameState, cards: TypedCards) -> bool:
    if cards.stock is not None:
        return cards.stock == 0
    return bool(cards.trump_card & _placed_cards(game))  # the trump card is drawn last


def _placed_cards(game: GameState) -> Cards:
    return game.table | game.discards | int(game.hands.sum())


def place_unseen_cards(game: GameState, rules: Rules, sizes: list[int], stock: int | None, guessing: Guessing) -> None:
    """Fills the other hands and the stock with the cards that have no place yet. The lowest are left as discards."""
    unplaced = rules.cards & ~_placed_cards(game)
    is_trump_card_unplaced = bool(game.trump_card & unplaced)
    gaps = _gaps_in_hands(game, sizes)
    _check_enough_cards(count(unplaced), sum(gaps), stock)
    spare = count(unplaced) - sum(gaps)  # the cards for the stock and the discards

    if stock is None:
        stock = _assume_stock(spare, is_trump_card_unplaced, guessing)
    if stock and not is_trump_card_unplaced:
        raise InputError(f"the face-up trump {show(game.trump_card)} is drawn last, yet the stock has {stock} cards.")

    has_hidden_places = any(gaps) or stock > 1  # the last card of the stock lies face up
    are_discards_sampled = spare > stock and has_hidden_places and not guessing.is_free
    if are_discards_sampled:
        missing = spare - stock
        not_given = "was not given, so it is" if missing == 1 else "were not given, so they are"
        guessing.notes.append(
            f"{plural(missing, 'discard')} {not_given} sampled with the hidden cards. "
            "The answer is less sure than it would be with --discards."
        )

    given_discards = game.discards
    if is_trump_card_unplaced and not stock:
        if spare:
            game.discards |= game.trump_card
        else:
            _give_out_trump_card(game, gaps, guessing)
    pool = singles(unplaced & ~game.trump_card)  # lowest first
    _fill_hands(game, gaps, pool)
    _fill_stock(game, rules, stock, pool)
    game.discards |= sum(pool)
    game.seen |= game.discards
    if are_discards_sampled:
        game.guessed = game.discards & ~given_discards


def _gaps_in_hands(game: GameState, sizes: list[int]) -> list[int]:
    """How many cards each hand still lacks."""
    gaps = [size - count(game.hands[seat]) for seat, size in enumerate(sizes)]
    if min(gaps) < 0:
        seat = gaps.index(min(gaps))
        known = count(game.hands[seat])
        raise InputError(f"seat {seat} holds {sizes[seat]} cards, but {known} are known to be there.")
    return gaps


def _check_enough_cards(unplaced: int, for_hands: int, stock: int | None) -> None:
    for_stock = 0 if stock is None else stock
    if unplaced < for_hands + for_stock:
        needed = f"{for_hands} in the other hands and {for_stock} in the stock"
        raise InputError(f"the counts need {needed}, but only {unplaced} cards are left unplaced.")


def _assume_stock(spare: int, is_trump_card_unplaced: bool, guessing: Guessing) -> int:
    """The size of a stock that was not given: all the `spare` cards, which no hand needs.

    If the trump card has been drawn, the size is 0 instead, unless guessing is free.
    """
    if spare and not is_trump_card_unplaced and not guessing.is_free:
        guessing.notes.append("The trump card has been drawn, so the stock is taken to be gone.")
        return 0
    return spare


def _give_out_trump_card(game: GameState, gaps: list[int], guessing: Guessing) -> None:
    """Puts the trump card into the first hand that has a gap, and makes that gap smaller."""
    seats = [seat for seat, gap in enumerate(gaps) if gap]
    if len(seats) > 1 and not guessing.is_free:
        card = show(game.trump_card)
        raise InputError(
            f"everyone saw who got the face-up {card}. Say who holds it with known, as in {seats[-1]}={card}."
        )
    holder = seats[0]
    game.hands[holder] |= game.trump_card
    gaps[holder] -= 1


def _fill_hands(game: GameState, gaps: list[int], pool: list[Card]) -> None:
    """Moves cards from the end of `pool` into the hands."""
    for seat, gap in enumerate(gaps):
        for _ in range(gap):
            game.hands[seat] |= pool.pop()


def _fill_stock(game: GameState, rules: Rules, size: int, pool: list[Card]) -> None:
    """Moves cards from the end of `pool` into the stock, with the trump card under them."""
    stock = [pool.pop() for _ in range(size - 1)]
    if size:
        stock.append(game.trump_card)
    lay_stock(game, rules, stock)
