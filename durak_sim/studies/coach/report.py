"""What `coach` tells a player: their error rate, their habits and their mistakes."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label, plural
from durak_sim.engine.tally_layout import LEAK_KEYS, LEAKS
from durak_sim.judge.decisions import Decision
from durak_sim.judge.judge import LEAST_MISTAKE, is_mistake
from durak_sim.playbooks.differences import description, phrases_for
from durak_sim.records.frames import Exhibit, frame_of_game
from durak_sim.records.matches import match_score
from durak_sim.report.leak_words import leak_in_words
from durak_sim.report.page import Position, Table
from durak_sim.report.text import NUMBER, PP, in_pp, interval
from durak_sim.stats.estimates import Estimate, estimate, mean_of_losses, tidy
from durak_sim.stats.frames import frame_of
from durak_sim.studies.coach.continuation import frames_after
from durak_sim.studies.coach.games import CoachedGame, matches_in, outcome_in_words
from durak_sim.studies.result import Result
from durak_sim.studies.review.logged import leak_of
from durak_sim.studies.study import Study
from durak_sim.views.view import snapshot

if TYPE_CHECKING:
    import pandas as pd

GRADES = {"blunder": 0.15, "mistake": 0.05, "inaccuracy": LEAST_MISTAKE}  # the least cost of each
IN_TERMINAL = 3
IN_TABLE = 10
GAMES_SHOWN = 300


class Mistake(NamedTuple):
    place: int  # of its game
    game: CoachedGame
    decision: Decision
    phrases: list[str]
    row: Json

    def position(self, title: str) -> Position:
        title = f"{title} {self.row['step']}: {self.row['grade']}"
        return Position(title, _told(self.row), frame_of_game(self.decision.game), in_page=False, you=True)


@dataclass(repr=False, eq=False)
class CoachResult(Result):
    """The result of `coach`: the `error_rate` for each choice, the `kinds` of mistake, and the `mistakes`."""

    error_rate: Estimate
    _mistakes: list[Mistake]

    @cached_property
    def kinds(self) -> "pd.DataFrame":
        return frame_of(self._data["kinds"])

    @cached_property
    def mistakes(self) -> "pd.DataFrame":
        return frame_of(self._data["mistakes"])


def _mistake(place: int, game: CoachedGame, decision: Decision, verdict: Json) -> Mistake:
    view = snapshot(decision.game)
    cost = Estimate(*verdict["cost"])
    moves = decision.moves[0], decision.moves[verdict["better"]]
    row = {"file": game.file, "game": game.game, "step": decision.step, "played": decision.name(moves[0])}
    row |= {"better": decision.name(moves[1]), "cost": cost, "exact": verdict["exact"]}
    row |= {"round": game.record.round, "points": game.record.points} if game.record.in_match else {}
    row["grade"] = next(grade for grade, least in GRADES.items() if cost.mean >= least)
    row["how"] = description(phrases := phrases_for(view, *moves), *moves)
    row |= dict(zip(("stage", "phase", "played_kind", "better_kind"), LEAKS[leak_of(view, *moves)], strict=True))
    return Mistake(place, game, decision, phrases, row)


def _kind(leak: tuple[str, ...], mistakes: list[Mistake], games: int) -> Json:
    """A kind of mistake, with its cost for each game. `how` has what most of its mistakes share."""
    costs = [one.row["cost"] for one in mistakes]
    first = mistakes[0]
    total = math.fsum(cost.mean for cost in costs)
    half = math.hypot(*((one.high - one.low) / 2 for one in costs))
    counts = Counter(phrase for one in mistakes for phrase in one.phrases)
    shared = [phrase for phrase, count in counts.most_common() if 2 * count > len(mistakes)]
    has_cards = (first.row[move] not in ("pass", "take") for move in ("played", "better"))
    row: Json = dict(zip(LEAK_KEYS, leak, strict=True)) | {
        "times": len(mistakes),
        "per_game": tidy(len(mistakes) / games),
    }
    row["cost"] = estimate(total, total - half, total + half).scaled(1 / games)
    return row | {"how": description(shared, *has_cards) if shared else ""}


def _kinds(mistakes: Sequence[Mistake], games: int) -> list[Json]:
    by_leak: dict[tuple[str, ...], list[Mistake]] = defaultdict(list)
    for one in mistakes:
        by_leak[one.row["stage"], one.row["phase"], one.row["played_kind"], one.row["better_kind"]].append(one)
    rows = [_kind(leak, own, games) for leak, own in by_leak.items()]
    return sorted(rows, key=lambda row: -row["cost"].mean)


def _told(row: Json) -> str:
    cost = in_pp(row["cost"], "more")
    return f"You chose {row['played']}, but {row['better']} scores {cost}. How it differs: {row['how']}."


def _exhibit(game: CoachedGame, found: Json, exhibits: Json, own: Sequence[Mistake], title: str) -> Exhibit:
    rows = {one.decision.step: one.row for one in own}
    scores = {}
    for key, decision in game.decisions.items():
        named = zip(map(decision.name, decision.moves), found["verdicts"][key]["scores"], strict=True)
        better = rows.get(decision.step, {}).get("better")
        moves = [[name, *ends] for name, ends in sorted(named, key=lambda pair: (pair[0] != better, -pair[1][0]))]
        scored = scores[str(decision.step)] = {"moves": moves, "mistake": decision.step in rows}
        if row := rows.get(decision.step):
            scored |= {"better": row["better"], "grade": row["grade"].capitalize(), "told": _told(row)}
            scored["then"] = frames_after(decision, exhibits["continuations"][key])
    return Exhibit(title, game.line, game.seat, own[0].row["step"] if own else 1, scores, you=True)


def _results(scores: Sequence[float | None], noun: str) -> str:
    """How the games or the matches ended."""
    counts = Counter(scores)
    if not scores[1:]:
        one = {None: f"The {noun} is unfinished", 0.5: f"The {noun} ended level"}.get(scores[0])
        return f"{one or outcome_in_words(scores[0]).capitalize() + (' the match' if noun == 'match' else '')}."
    others = [f"{counts[score]} {words}" for score, words in ((0.5, "level"), (None, "unfinished")) if counts[score]]
    return (
        f"You won {counts[1]} and lost {counts[0]} of "
        f"{plural(len(scores), noun)}{', with ' + joined(others) if others else ''}."
    )


def _finding(
    games: Sequence[CoachedGame],
    matches: Sequence[float | None],
    rate: Estimate,
    mistakes: Sequence[Mistake],
    choices: int,
) -> str:
    rounds = [game.score for game in games if not game.record.in_match]
    first = " ".join(_results(scores, noun) for scores, noun in ((matches, "match"), (rounds, "game")) if scores)
    if names := [label(name) for name in dict.fromkeys(game.player for game in games) if name not in (None, "you")]:
        first = f"You are {joined(names)}. {first}"
    if not choices:
        return f"{first} You had no choice to make."
    scored = "" if matches and rounds else f", in your chance of winning the {'match' if matches else 'round'}"
    made = plural(len(mistakes), "clear mistake") if mistakes else "no clear mistake"
    return f"{first} You made {made} in {plural(choices, 'choice')}, and lost {in_pp(rate)} a choice{scored}."


def _tables(data: Json, names: Sequence[str], mistakes: Sequence[Mistake], in_page: Sequence[int]) -> list[Table]:
    rates: list[Json] = [{"player": "you", "error_rate": data["error_rate"]}]
    rates += [{"player": row["name"], "error_rate": row["error_rate"]} for row in data["scale"]]
    rates.sort(key=lambda row: row["error_rate"].mean)
    shown = [[row["player"], interval(row["error_rate"].scaled(100), NUMBER)] for row in rates]
    habits = [
        [
            leak_in_words(**{key: row[key] for key in LEAK_KEYS}, whose="your"),
            str(row["times"]),
            interval(row["cost"], PP).removeprefix("+"),
            row["how"],
        ]
        for row in [row for row in data["kinds"] if row["times"] > 1][:IN_TABLE]
    ]
    costliest = [
        [
            f"{names[one.place]}, step {one.row['step']}",
            *(one.row[key] for key in ("played", "better")),
            interval(one.row["cost"], PP).removeprefix("+"),
            one.row["grade"],
        ]
        for one in mistakes
    ]
    links = [(in_page.index(one.place), one.row["step"]) for one in mistakes if one.place in in_page]
    columns = ["where", "played", "better", "pp", "grade"]
    headings = ["habit", "times", "pp a game", "how the better move differs"]
    tables = [
        Table("error-rates", "Error rates on your positions", rates, shown=(["player", "pp a choice"], shown)),
        Table("kinds", "Your costliest habits", data["kinds"], prose=True, shown=(headings, habits)),
        Table(
            "mistakes",
            "Your costliest mistakes",
            data["mistakes"],
            prose=True,
            shown=(columns, costliest[:IN_TABLE]),
            links=links,
        ),
    ]
    tables[1].in_terminal = tables[1].in_page = bool(habits)  # a habit is what recurs
    if costliest[IN_TABLE:]:
        rest = columns, costliest[IN_TABLE : len(links)]
        tables.append(
            Table(
                "other-mistakes",
                "Your other mistakes",
                data["mistakes"][IN_TABLE:],
                in_terminal=False,
                prose=True,
                shown=rest,
                links=links[IN_TABLE:],
            )
        )
    return tables if mistakes else tables[:1] if data["decisions"] else []


def coaching(study: Study[Any], games: Sequence[CoachedGame], for_scale: Sequence[str]) -> CoachResult:
    verdicts = [[study.found["verdicts"][key] for key in game.decisions] for game in games]
    mistakes = [
        _mistake(place, game, decision, verdict)
        for place, (game, own) in enumerate(zip(games, verdicts, strict=True))
        for decision, verdict in zip(game.decisions.values(), own, strict=True)
        if is_mistake(verdict["cost"])
    ]
    mistakes.sort(key=lambda one: -one.row["cost"].mean)
    rate = mean_of_losses([[one["cost"][0] for one in own] for own in verdicts])
    choices = sum(map(len, verdicts))
    data = study.data(games=len(games), decisions=choices, error_rate=rate, player=study.options.player)
    data["scale"] = [
        {"name": name, "error_rate": mean_of_losses([[one["others"][place] for one in own] for own in verdicts])}
        for place, name in enumerate(for_scale)
    ]
    data |= {"kinds": _kinds(mistakes, len(games)), "mistakes": [one.row for one in mistakes]}

    matches = matches_in(games)
    results = [match_score(rounds[-1].end, rounds[-1].seat) for rounds in matches]
    data |= {
        "unit": "match" if matches else "round",
        "matches": [{"rounds": len(rounds), "score": score} for rounds, score in zip(matches, results, strict=True)],
    }

    one_file = len({game.file for game in games}) == 1
    names = {game: f"Game {game.game}" if one_file else f"{label(game.file)}, game {game.game}" for game in games}
    outcomes = {game: outcome_in_words(game.score) for game in games}
    for number, (rounds, result) in enumerate(zip(matches, results, strict=True), 1):
        names |= {game: f"{names[game]} (match {number}, round {game.record.round}) at {game.at}" for game in rounds}
        outcomes |= dict.fromkeys(rounds, f"{outcome_in_words(result)}{' the match' if result in (0, 1) else ''}")
    titles = [f"{names[game]}: {outcomes[game]}" + (", with undo" if game.record.undone else "") for game in games]
    shown = list(dict.fromkeys([*(one.place for one in mistakes), *range(len(games))]))[:GAMES_SHOWN]
    positions = [one.position(f"{names[one.game]}, step") for one in mistakes[:IN_TERMINAL]]
    note = (
        f"A percentage point (pp) is one {'match' if matches else 'game'} won in a hundred. A move's score is "
        f"what it comes to if {label(study.entrants[0].name)} "
        "plays on from there, or is exact where the ending can be solved. The words describe how the better move "
        "differs, and do not prove why it is better."
    )
    parts: list[Table | Position | str] = [
        *_tables(data, list(names.values()), mistakes, sorted(shown)),
        *positions,
        note,
    ]
    (page,) = study.page(
        "Your games" if games[1:] else "Your game", _finding(games, results, rate, mistakes, choices), "", parts
    )
    rules = ", ".join(dict.fromkeys(str(game.record.rules) for game in games))
    page.setting = f"Rules: {rules}. Seed {study.options.seed}. Intervals are 95%."
    page.games = [
        _exhibit(games[at], study.found, study.exhibits, [one for one in mistakes if one.place == at], titles[at])
        for at in sorted(shown)
    ]
    page.opens_on = sorted(shown).index(shown[0])
    page.about_cards = True
    return CoachResult(data, [page], None, rate, mistakes)
