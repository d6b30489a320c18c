"""From a transcript to records.

Each round is played twice. The first pass follows the bouts on a guessed deal, and corrects it as cards turn up.
The second finds the moves once more on the final deal.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.game.match import put_in_match
from durak_sim.game.notation import names, show
from durak_sim.game.state import OVER, GameState, stock_cards
from durak_sim.records.ordering import Play, Search
from durak_sim.records.positions import open_bout_at
from durak_sim.records.reading import PlacedRecord, Step
from durak_sim.records.transcript.bout_line import BoutLine
from durak_sim.records.transcript.bout_order import way_through
from durak_sim.records.transcript.guessed_deal import GuessedDeal
from durak_sim.records.transcript.heading import read_opening, read_place_in_match
from durak_sim.records.transcript.plays import hand_out_plays
from durak_sim.records.transcript.text import (
    LONGEST_TRANSCRIPT,
    MATCH_HEADINGS,
    YOU,
    Heading,
    TranscriptError,
    WrittenRound,
    in_line,
    read_rounds,
)
from durak_sim.records.writing import outcome

_DEFENDERS_VERBS = ("beat", "take", "transfer", "show")


class _Replayed(NamedTuple):
    steps: list[Step]
    unfaced: list[int]  # the numbers of the steps whose position never arose at the real table
    end: GameState


def transcribed(text: str, file: str) -> list[PlacedRecord]:
    """A record for each round, with the place in the file where it starts. Several rounds are one match."""
    if len(text) > LONGEST_TRANSCRIPT:
        raise InputError(f"{file} is no record, and is longer than the limit of 256 KiB for a transcript.")
    try:
        return _records_of(read_rounds(text))
    except TranscriptError as slip:
        where = file if slip.line_number is None else f"{file}, line {slip.line_number}"
        raise InputError(f"{where}: {slip}") from None


def _records_of(rounds: list[WrittenRound]) -> list[PlacedRecord]:
    records: list[PlacedRecord] = []
    round_before = None
    for written in rounds:
        heading = written.heading
        first_line = _first_line(heading) if records else 1
        deal = GuessedDeal(read_opening(_with_rules_of(rounds[0], written)))
        plays_by_bout = _follow_bouts(deal, written.bouts)
        replayed = _replay(deal, written.bouts, plays_by_bout)
        record = _record(deal, replayed)

        is_in_match = len(rounds) > 1 or any(name in heading for name in MATCH_HEADINGS)
        if is_in_match:
            score_line = heading["points"].number if "points" in heading else first_line
            with in_line(score_line):
                place = read_place_in_match(heading, deal.rules, round_before)
                put_in_match(replayed.end, deal.rules, place.points, place.round)
            record["round"] = place.round
            record["points"] = place.points

        records.append(PlacedRecord(f"line {first_line}", json.dumps(record)))
        round_before = replayed.end
    return records


def _first_line(heading: Heading) -> int:
    return min(line.number for line in heading.values())


def _with_rules_of(first_round: WrittenRound, written: WrittenRound) -> WrittenRound:
    """Returns `written`, with the first round's rules if it gives none of its own."""
    if "rules" in written.heading or "rules" not in first_round.heading:
        return written
    heading = written.heading | {"rules": first_round.heading["rules"]}
    return WrittenRound(heading, written.bouts)


def _follow_bouts(deal: GuessedDeal, bouts: list[BoutLine]) -> list[list[Play]]:
    """The first pass, which corrects the deal. Returns the plays of each bout."""
    search = Search()
    plays_by_bout = []
    for bout in bouts:
        with in_line(bout.number):
            plays_by_bout.append(_follow_bout(deal, search, bout))
    return plays_by_bout


def _follow_bout(deal: GuessedDeal, search: Search, bout: BoutLine) -> list[Play]:
    before = deal.game
    if before.phase == OVER:
        raise InputError("the round is already over.")
    plays = hand_out_plays(deal, bout)
    open_bout_at(before.array, before.turn)  # again, because the leader's cards may have changed
    after = way_through(search, before, bout, plays).game
    deal.game = after
    deal.note_line([play.card for play in plays], bout.number)

    drawn = int(stock_cards(before) & ~stock_cards(after))
    if drawn & deal.trump:
        deal.note_line([deal.trump], bout.number)
    deal.reveal_draw(written=sum(bout.drawn), drawn=drawn & int(after.hands[YOU]))
    deal.note_line(bout.drawn, bout.number)
    return plays


def _replay(deal: GuessedDeal, bouts: list[BoutLine], plays_by_bout: list[list[Play]]) -> _Replayed:
    """The second pass, which finds the steps of the record."""
    game = deal.new_game()
    search = Search()
    steps: list[Step] = []
    unfaced = []
    for bout, plays in zip(bouts, plays_by_bout, strict=True):
        with in_line(bout.number):
            way = way_through(search, game, bout, plays)
        first_number = len(steps) + 1
        for group in bout.together:
            unfaced += [first_number + place for place in _unfaced_places(bout, group, way.steps)]
        steps += way.steps
        game = way.game
    return _Replayed(steps, unfaced, game)


def _unfaced_places(bout: BoutLine, group: range, steps: Sequence[Step]) -> range:
    """The indices in `steps` of the decisions that nobody faced at the real table.

    The cards of `group` were laid together, but the engine may have the defender answer between them. If it does,
    the steps after the group's first card, up to and including its last, were never faced.
    """
    attacks = {f"attack {show(bout.laid[place].card)}" for place in group}
    places = [place for place, step in enumerate(steps) if step["move"] in attacks]
    if not places:
        return range(0)
    first = places[0]
    last = places[-1]
    is_interrupted = any(step["move"].startswith(_DEFENDERS_VERBS) for step in steps[first:last])
    if not is_interrupted:
        return range(0)
    return range(first + 1, last + 1)


def _record(deal: GuessedDeal, replayed: _Replayed) -> dict[str, Any]:
    """The record of a round. Its `hidden` cards are those that the writer never held."""
    hidden = deal.rules.cards & ~deal.ever_yours & ~deal.trump
    record: dict[str, Any] = {
        "rules": deal.rules.departures(),
        "trump": show(deal.trump),
        "hands": [names(sum(hand)) for hand in deal.hands],
        "stock": [show(card) for card in deal.stock],
        "attacker": deal.first,
        "steps": replayed.steps,
        "viewer": YOU,
        "hidden": names(hidden),
    }
    if replayed.unfaced:
        record["unfaced"] = replayed.unfaced
    if replayed.end.phase == OVER:
        record |= outcome(replayed.end)
    return record
