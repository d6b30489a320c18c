"""What the play has shown of the hidden cards, in a card player's words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined
from durak_sim.game.cardsets import beaters, lowest_card, rank_of, same_rank
from durak_sim.game.notation import PASS, Card, Cards, show, singles
from durak_sim.game.state import DEFEND, LEAD, PILE, GameState
from durak_sim.guesses.clues import NOBODY, Clue
from durak_sim.guesses.evidence import COUNT_BITS, DISCARDS, STOCK
from durak_sim.guesses.guessing import Guesses, guesses_at
from durak_sim.guesses.likings import Floats
from durak_sim.native.intrinsics import low_bit

MOST_SENTENCES = 3
MOST_CARDS = 3  # in one sentence
PROBABLE = 0.7  # a smaller chance is not told
LEAST_SHIFT = 0.15  # by which the reading must have moved a chance, for that to be told
MOST_LEFT = 2 / 3  # of a card's chance after the reading, for the card to be told as lacking
LEAST_STRENGTH = 0.25  # of a clue that is named as the reason
DECIMALS = 4  # of a chance in the JSON, which is more than its error bears


def holders_of(game: GameState) -> list[Json]:
    """A row for each unseen card, with the chance for each seat, for the stock, and for any unnamed discards."""
    guesses = guesses_at(game)
    rows = []
    for card, chances in zip(guesses.cards.tolist(), guesses.chances.round(DECIMALS).tolist(), strict=True):
        row = {"card": show(card), "seats": chances[: game.rules.players], "stock": chances[STOCK]}
        if guesses.sizes[DISCARDS]:
            row["discards"] = chances[DISCARDS]
        rows.append(row)
    return rows


class _Told(NamedTuple):
    interest: float
    cards: Cards
    text: str
    adds_where: bool = True  # whether the places of the cards are still to be told


def in_percent(chance: float) -> str:
    """Only what the rules make certain is told as 0% or 100%."""
    if 0 < chance < 1:
        chance = min(max(chance, 0.01), 0.99)
    return f"{chance:.0%}"


def _what_they_did(clue: Clue, cards: Cards) -> str:
    """A clue in words, where it tells of these cards."""
    when = f"In bout {clue.bout + 1} seat {clue.seat}"
    card = show(clue.card)
    if clue.phase == LEAD:
        return f"{when} led {card}"
    if clue.is_transfer:
        return f"{when} passed the attack on with {card}"
    if clue.phase == DEFEND:
        did = f"took {show(clue.to_beat)}" if clue.card == PASS else f"beat {show(clue.to_beat)} with {card}"
        only_for_a_transfer = cards & clue.transferable & ~clue.playable
        return f"{when} {did} and did not pass the attack on" if only_for_a_transfer else f"{when} {did}"
    verb = "piled on" if clue.phase == PILE else "threw in"
    if clue.card != PASS:
        return f"{when} {verb} {card}"
    on_the_table = clue.table & same_rank(cards) or clue.table
    return f"{when} {verb} nothing, with {joined([show(one) for one in singles(on_the_table)])} on the table"


class _Teller:
    def __init__(self, game: GameState, guesses: Guesses) -> None:
        self.game = game
        self.guesses = guesses
        cards = guesses.cards.tolist()
        self.chances: dict[Card, Floats] = dict(zip(cards, guesses.chances, strict=True))
        self.by_the_deal: dict[Card, Floats] = dict(zip(cards, guesses.chances_by_the_deal, strict=True))
        self.even: dict[Card, Floats] = dict(zip(cards, guesses.even_chances, strict=True))

    def _weight(self, card: Card) -> float:
        """How much a card matters: most if it is a trump, or if it answers or matches one that can be played now."""
        game = self.game
        playable = game.legal | game.transfers
        is_an_answer = game.phase != DEFEND and any(card & beaters(own, 0) for own in singles(playable))
        is_near = is_an_answer or bool(card & same_rank(playable))
        return 1 + 2 * bool(card & game.trumps) + is_near + rank_of(card) / 13

    def _most_telling(self, shifts: dict[Card, float]) -> tuple[float, list[Card]]:
        """The few cards whose shifted chances matter most, from the lowest, and how much they do."""
        interests = {card: self._weight(card) * shift for card, shift in shifts.items()}
        chosen = sorted(interests, key=lambda card: -interests[card])[:MOST_CARDS]
        return sum(interests[card] for card in chosen), sorted(chosen)

    def _listed(self, cards: Sequence[Card], holder: int) -> str:
        return joined([f"{show(card)} ({in_percent(self.chances[card][holder])})" for card in cards])

    def where_they_are(self, cards: Sequence[Card]) -> str:
        """Sentences on those of the cards that are probably in one place. Each starts with a space."""
        sentences = ""
        for holder, size in enumerate(self.guesses.sizes):
            there = [card for card in cards if size and self.chances[card][holder] >= PROBABLE]
            if there and holder != DISCARDS:
                place = "The stock" if holder == STOCK else f"Seat {holder}"
                verb = "holds" if all(self.chances[card][holder] == 1 for card in there) else "probably holds"
                sentences += f" {place} {verb} {self._listed(there, holder)}."
        return sentences

    def of_the_first_lead(self, speaks_to_the_player: bool) -> Iterator[_Told]:
        evidence = self.guesses.evidence
        first = evidence.first_attacker
        shifts = {}
        for card, chances in self.chances.items():
            holder = int(chances.argmax())
            shift = self.by_the_deal[card][holder] - self.even[card][holder]
            if first != NOBODY and card & self.game.trumps and shift >= LEAST_SHIFT and chances[holder] >= PROBABLE:
                shifts[card] = shift
        if not shifts:
            return
        interest, cards = self._most_telling(shifts)
        own_trumps = int(evidence.dealt[first]) & self.game.trumps
        is_you = speaks_to_the_player and first == self.game.seat
        who, it, its = ("You", "you", "your") if is_you else (f"Seat {first}", "it", "its")
        if first != self.game.seat:
            meaning = "it was dealt the lowest trump"
        elif own_trumps:
            meaning = f"nobody was dealt a lower trump than {its} {show(lowest_card(own_trumps))}"
        else:
            meaning = f"nobody was dealt a trump, since {it} had none"
        yield _Told(interest, sum(cards), f"{who} led first, so {meaning}.")

    def _strengths(self, seat: int) -> Floats:
        """By card and clue of a seat, how much the clue speaks against that card's being in its hand now.

        That is the share of the likings that the card would have had, times the chance that it had been drawn by then.
        """
        evidence = self.guesses.evidence
        trail = self.guesses.reading.trails[seat]
        its_clues = slice(evidence.clue_starts[seat], evidence.clue_starts[seat + 1])
        of_card = evidence.offers[:, :, its_clues] >> COUNT_BITS
        of_others = np.maximum(evidence.chosen[:, its_clues], evidence.public_offers[:, its_clues] >> COUNT_BITS)
        shares = of_card / (of_card + of_others[:, None])
        were_there = []
        for number, clue in enumerate(trail.clues):
            hidden_then = clue.hand_size - clue.known.bit_count()
            drawn_since = sum(slot.first_clue > number for slot in trail.slots)
            were_there.append(hidden_then / max(hidden_then + drawn_since, 1))
        return sum(shares) / len(shares) * np.array(were_there)

    def of_a_seat(self, seat: int) -> Iterator[_Told]:
        """What the seat probably lacks, by the clue that says so most strongly, and then what that leaves it."""
        clues = self.guesses.reading.trails[seat].clues
        if not clues:
            return
        strengths = self._strengths(seat)
        lacking: dict[int, dict[Card, float]] = {}  # by clue
        held = {}
        for card, chances in self.chances.items():
            before = self.by_the_deal[card][seat]
            shift = chances[seat] - before
            strongest = int(strengths[low_bit(card)].argmax())
            is_lacking = before >= LEAST_SHIFT and chances[seat] <= min(before * MOST_LEFT, 1 - PROBABLE)
            if is_lacking and strengths[low_bit(card), strongest] >= LEAST_STRENGTH:
                lacking.setdefault(strongest, {})[card] = -shift
            elif shift >= LEAST_SHIFT and chances[seat] >= PROBABLE:
                held[card] = shift

        for number, shifts in lacking.items():
            interest, cards = self._most_telling(shifts)
            lacks = joined([f"no {show(card)} ({in_percent(1 - self.chances[card][seat])})" for card in cards])
            reason = _what_they_did(clues[number], sum(cards))
            yield _Told(interest, sum(cards), f"{reason}, so it probably has {lacks}.")
        if held and lacking:
            interest, cards = self._most_telling(held)
            text = f"Seat {seat} has shown that it lacks other cards, so it probably holds {self._listed(cards, seat)}."
            # It has no move to name, which makes it less worth telling.
            yield _Told(interest / 2, sum(cards), text, adds_where=False)


def what_the_play_shows(game: GameState, *, speaks_to_the_player: bool = False) -> list[str]:
    """A few texts on who probably holds the cards that matter, each with the move that gave it away."""
    teller = _Teller(game, guesses_at(game))
    candidates = list(teller.of_the_first_lead(speaks_to_the_player))
    for seat in range(game.rules.players):
        candidates += teller.of_a_seat(seat)
    texts: list[str] = []
    cards_told = 0
    for told in sorted(candidates, key=lambda told: -told.interest):
        if told.cards & ~cards_told and len(texts) < MOST_SENTENCES:
            where = teller.where_they_are(singles(told.cards & ~cards_told)) if told.adds_where else ""
            texts.append(told.text + where)
            cards_told |= told.cards
    return texts
