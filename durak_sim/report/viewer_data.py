"""A page's games, as the script of its viewer reads them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from durak_sim.common.background import interruptibly
from durak_sim.common.wording import label, printable
from durak_sim.game.state import GameState
from durak_sim.records.frames import Exhibit, frames
from durak_sim.records.matches import follows
from durak_sim.records.reading import Record, parse_record
from durak_sim.records.replay import checked_end
from durak_sim.records.scoreboard import HEADINGS, RoundResult, Scoreboard
from durak_sim.records.story import story
from durak_sim.records.unfinished import as_it_may_be_shown
from durak_sim.report.page import Page, Position
from durak_sim.report.suits import with_suit_signs
from durak_sim.report.text import PERCENT, intervals

LONGEST_NAME = 24  # characters of a seat's label

Json = dict[str, Any]


class _Round(NamedTuple):
    place: int  # among the page's games
    exhibit: Exhibit
    record: Record
    end: GameState

    def comes_after(self, earlier: "_Round") -> bool:
        is_told_apart = self.exhibit.match is not None or self.exhibit.seat != earlier.exhibit.seat
        return not is_told_apart and follows(self.record, earlier.record, earlier.end)


class ViewedGames(NamedTuple):
    data: Json  # `games` and `matches`, for the script
    stories: list[tuple[str, str]]  # the title of each game, and the game in words


def _names_in(record: Record) -> list[str]:
    if len(record.strategies) != record.rules.players:
        return []
    return [label(name, LONGEST_NAME) for name in record.strategies]


def _with_texts(moves: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """Each move's name and mean score, and its score as text."""
    texts = intervals([(mean, low, high) for _, mean, low, high in moves], PERCENT)
    return [[name, mean, text] for (name, mean, _, _), text in zip(moves, texts, strict=True)]


def _game_data(exhibit: Exhibit, record: Record, positions: Sequence[Position]) -> Json:
    """`positions` are those of this game."""
    shown = frames(record, exhibit.seat if exhibit.you else None)
    marks = {}
    for position in positions:
        if position.link and position.better:
            marks[str(position.link.step)] = {"worse": position.worse, "better": position.better, "why": position.text}
    scores = {}
    for step, scored in (exhibit.scores or {}).items():
        scores[step] = scored | {"moves": _with_texts(scored["moves"])}
        if "better" in scored:
            marks[step] = {"worse": shown[int(step) - 1]["move"], "better": scored["better"]}
    return {
        "title": printable(exhibit.title),
        "names": _names_in(record),
        "seat": exhibit.seat,
        "step": exhibit.step,
        "you": exhibit.you,
        "scores": scores,
        "marks": marks,
        "frames": shown,
    }


def _match_data(rounds: Sequence[_Round]) -> Json:
    """The scoreboard of some rounds that follow one another. An example brings the results of its whole match."""
    first = rounds[0]
    if first.exhibit.match is None:
        results = [RoundResult.of(one.record, one.end) for one in rounds]
    else:
        results = [RoundResult(*stored) for stored in first.exhibit.match]
    board = Scoreboard(results, first.record, first.exhibit.seat, first.exhibit.you)
    place_of = {one.record.round: one.place for one in rounds}
    return {
        "result": board.result,
        "order": f"{board.order} {board.start}".strip(),
        "headings": HEADINGS,
        "rows": board.rows(),
        "games": [place_of.get(result.number) for result in results],
    }


def _matches_among(rounds: Sequence[_Round]) -> list[list[_Round]]:
    matches: list[list[_Round]] = []
    for one in rounds:
        if not one.record.in_match:
            continue
        if matches and one.comes_after(matches[-1][-1]):
            matches[-1].append(one)
        else:
            matches.append([one])
    return matches


def _viewed_games(page: Page) -> ViewedGames:
    rounds = []
    games = []
    stories = []
    for place, exhibit in enumerate(page.games):
        record = as_it_may_be_shown(parse_record(exhibit.line))
        if record.in_match:
            rounds.append(_Round(place, exhibit, record, checked_end(record)))
        positions = [position for position in page.positions if position.link and position.link.game == place]
        games.append(_game_data(exhibit, record, positions))
        names = _names_in(record)
        lines = [with_suit_signs(line, names) for line in story(record)]
        stories.append((printable(exhibit.title), "\n".join(lines)))
    matches = [_match_data(match) for match in _matches_among(rounds)]
    return ViewedGames({"games": games, "matches": matches}, stories)


def viewed_games(page: Page) -> ViewedGames | None:
    if not page.games:
        return None
    return interruptibly(lambda: _viewed_games(page))  # the first use compiles the rules
