"""Measures what a move gives away about a hand, for "What the play tells you" in the guide. It prints JSON.

Each giveaway says that a player holds none of some cards. Four equal players play matches of teams, and we count how
often that is true. Beside it stands the chance that it would be true of a hand drawn blindly from the unseen cards.
A move counts only if the cards that everyone has seen leave the question open.
"""

import json
import math
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rounds import true_hands

import durak_sim
from durak_sim.game.cardsets import beaters, rank_of, rank_or_higher, same_suit, whole_deck
from durak_sim.game.notation import PASS, Cards
from durak_sim.game.state import DEFEND, LEAD, PILE, THROW
from durak_sim.guesses.clues import Clue
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import checked_end, starting_position
from durak_sim.stats.estimates import Batches

PLAYERS = ("master2", "casual")
MATCHES = 4_000
SEED = 206
DECK = whole_deck(36)

# The columns of a giveaway's counts, which have a row for each match.
TIMES = 0
TIMES_TRUE = 1
BLIND_CHANCES = 2


def lower_ranks(card: Cards) -> Cards:
    return ~rank_or_higher(rank_of(card))


def shown_by_a_defence(clue: Clue) -> Iterator[tuple[str, Cards]]:
    if clue.to_beat & clue.trumps:
        if clue.card == PASS:
            yield "takes a trump", clue.playable
        return
    higher_in_suit = beaters(clue.to_beat, 0)
    if clue.card == PASS:
        yield "takes", higher_in_suit
        yield ("takes, with a stock" if clue.stock else "takes, with no stock"), clue.trumps
    elif clue.card & clue.trumps:
        yield "trumps", higher_in_suit
        yield "trumps high", clue.trumps & lower_ranks(clue.card)
    else:
        yield "beats high", higher_in_suit & lower_ranks(clue.card)


def shown_by_a_lead(clue: Clue) -> Iterator[tuple[str, Cards]]:
    if clue.card & clue.trumps:
        yield "leads a trump", ~clue.trumps
    else:
        yield "leads high", lower_ranks(clue.card) & ~clue.trumps
        yield "leads high in a suit", lower_ranks(clue.card) & same_suit(clue.card)


def shown_by(clue: Clue) -> Iterator[tuple[str, Cards]]:
    """The name of each giveaway that a move fits, with the cards that the player seems to lack."""
    if clue.phase == DEFEND:
        yield from shown_by_a_defence(clue)
    elif clue.phase == LEAD:
        yield from shown_by_a_lead(clue)
    elif clue.phase == THROW and clue.card == PASS:
        yield "throws nothing in", clue.playable & ~clue.trumps
        if not clue.stock:
            yield "throws no trump in, with no stock", clue.playable & clue.trumps
    elif clue.phase == PILE and clue.card == PASS:
        yield "piles nothing on", clue.playable & ~clue.trumps


def blind_chance(clue: Clue, cards: Cards) -> float:
    """The chance that a player has none of the cards, if their hidden ones were drawn evenly from the unseen."""
    if cards & clue.known:
        return 0.0
    unseen = DECK & ~clue.seen & ~clue.card
    hidden = clue.hand_size - (clue.known | clue.card).bit_count()
    others = (unseen & ~cards).bit_count()
    return math.comb(others, hidden) / math.comb(unseen.bit_count(), hidden)


def moves_with_hands(line: str) -> Iterator[tuple[Clue, Cards]]:
    """Every move of a recorded round, with the hand from which it was made."""
    record = parse_record(line)
    dealt = starting_position(record)
    end = checked_end(record)
    # A reading leaves out the reader's own moves, so each team's moves are read by the other.
    for reader in (0, 1):
        end.seat = reader
        trails = true_hands(dealt, end)
        assert trails, "the round was not read back to its deal"
        for trail in trails[1 - reader :: 2]:
            yield from trail


def recorded_rounds(player: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "matches.jsonl"
        durak_sim.match(player, matches=MATCHES, seed=SEED, record=file)
        return file.read_text("utf-8").splitlines()


def share_true(counts: np.ndarray) -> dict[str, float]:
    """With a 95% interval that takes the match for the independent unit."""
    matches = Batches(range(1, MATCHES + 1))
    share = matches.ratio(counts[:, TIMES_TRUE], counts[:, TIMES])
    assert share, "a giveaway is counted only once it has come up"
    return {end: round(value, 4) for end, value in share._asdict().items()}


def measure(player: str) -> dict[str, dict[str, object]]:
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((MATCHES, 3)))
    for line in recorded_rounds(player):
        match = json.loads(line)["game"] - 1
        for clue, hand in moves_with_hands(line):
            for name, cards in shown_by(clue):
                chance = blind_chance(clue, cards)
                if 0 < chance < 1:
                    counts[name][match] += (1, not hand & cards, chance)
    return {
        name: {
            "true": share_true(own),
            "blind": round(own[:, BLIND_CHANCES].sum() / own[:, TIMES].sum(), 4),
        }
        for name, own in sorted(counts.items())
    }


if __name__ == "__main__":
    print(json.dumps({"matches": MATCHES, "players": {player: measure(player) for player in PLAYERS}}, indent=1))
