"""What `analyze` reports: the moves of one decision, or the mistakes of a whole game."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label, plural
from durak_sim.game.notation import parse_suit
from durak_sim.guesses.telling import in_percent
from durak_sim.judge.decisions import Decision, Selection
from durak_sim.records.frames import Exhibit, asking, frame_of_game
from durak_sim.records.sources import which_game
from durak_sim.report.claims import Claim, Finding
from durak_sim.report.page import Chart, Link, Note, Page, Part, Place, Position, Table
from durak_sim.report.suits import with_suit_signs
from durak_sim.report.text import PERCENT, PP, costs, in_pp, interval
from durak_sim.report.verdicts import EVEN_SCORE
from durak_sim.stats.frames import frame_of, with_estimates
from durak_sim.studies.judged import NOT_IN_THE_MARGINS, JudgedStudy
from durak_sim.studies.options import AnalyzeOptions
from durak_sim.studies.result import Result

MOST_MISTAKES = 5  # in the table and the chart; the page's positions and the JSON have all
HOLDER_COLUMNS = ["card", "seats", "stock"]
MISTAKE_COLUMNS = ["step", "bout", "played", "better", "cost", "cost_low", "cost_high", "exact"]


@dataclass(repr=False, eq=False)
class AnalyzeResult(Result):
    """The result of `analyze`: `moves` for one decision, best first, or `mistakes` for a finished game.

    For one decision, `holders` has the chance of each unseen card to be in each seat's hand, or in the stock.
    """

    exact: bool
    moves: pd.DataFrame | None
    mistakes: pd.DataFrame | None
    holders: pd.DataFrame | None = None


def _size(study: JudgedStudy, samples: int) -> str:
    """Says how much was played: "Solved", or the number of samples."""
    if study.found["exact"]:
        return "Solved"
    if deals := study.found.get("possible_deals"):
        return "The one possible deal is played out" if deals == 1 else f"All {deals:,} possible deals are played out"
    return f"{plural(samples, 'sample')} for each value"


def _note_on_method(study: JudgedStudy, *, is_whole_game: bool) -> Note:
    policy = label(study.policy.name)
    if study.found["exact"]:
        notes = ["The round is solved: everyone can count every card, and both sides play their best."]
    elif study.is_superseded:
        notes = [f"An estimate is the score if {policy} plays every hand on, with the hidden cards dealt evenly."]
    elif study.found.get("possible_deals") == 1:
        notes = [f"A score is what a move comes to if {policy} plays every hand from there on. {NOT_IN_THE_MARGINS}"]
        if not study.found["too_long_to_solve"]:
            notes.append("It is not solved, since that needs just two sides, and that everyone can count every card.")
    else:
        notes = [
            f"A score is what a move comes to if {policy} plays every hand from there on, with the hidden cards "
            f"guessed from the play so far. {NOT_IN_THE_MARGINS}"
        ]
    if study.plays_for_a_match:
        notes[0] += f" Any later rounds of the match count as {policy} would play them."
    if too_long := study.found.get("too_long_to_solve"):
        where = f"In {plural(too_long, 'choice')} everyone" if is_whole_game else "Everyone"
        notes.append(f"{where} can count every card, but the ending is too long to solve, so {policy} played it out.")
    return Note(" ".join(notes))


def _frame_of_holders(holders: Sequence[Json]) -> pd.DataFrame:
    return pd.DataFrame(holders) if holders else pd.DataFrame(columns=HOLDER_COLUMNS)


def _table_of_holders(holders: Sequence[Json], decision: Decision) -> Table:
    """The terminal has only the sentences on the cards that matter."""
    seats = [seat for seat in range(decision.rules.players) if any(row["seats"][seat] for row in holders)]
    others = [name for name in ("stock", "discards") if any(row.get(name) for row in holders)]
    rows = []
    for row in holders:
        by_seat = {f"seat {seat}": row["seats"][seat] for seat in seats}
        rows.append({"card": row["card"], **by_seat, **{name: row[name] for name in others}})
    headings = list(rows[0])
    cells = [[row["card"], *(in_percent(row[name]) for name in headings[1:])] for row in rows]
    return Table("holders", "Where the unseen cards probably are", rows, place=Place.MORE, shown=(headings, cells))


def _step_of(decision: Decision) -> int:
    """The number of the decision's step in its record, or 1 for a typed position."""
    return 1 if decision.step is None else decision.step


def _position(options: AnalyzeOptions, decision: Decision, title: str, text: str) -> Position:
    frame = frame_of_game(decision.game)
    if parse_suit(options.trump) is not None:  # only the suit was typed, so the rank is not shown
        suit = frame["trump"][1]
        frame["trump"] = f"?{suit}"
    if not options.line:
        frame["bout"] = None  # a typed position does not say
    link = Link(0, _step_of(decision)) if options.line else None  # a typed position has no game
    return Position(title, text, frame, link)


def _viewer_scores(moves_by_step: Mapping[str, list[Json]], wrong_steps: Collection[str]) -> Json:
    """The scores of the moves at some steps, in the form that the page's game viewer reads."""
    scores = {}
    for step, rows in moves_by_step.items():
        moves = [[row["move"], *row["score"]] for row in rows]
        scores[step] = {"moves": moves, "mistake": step in wrong_steps}
    return scores


def _add_the_game(page: Page, options: AnalyzeOptions, seat: int, opening_step: int, scores: Json) -> None:
    """Marks the page as one about cards, says which of a file's games it shows, and adds the record, if any."""
    page.about_cards = True
    if which := which_game(options.game, options.games_in_file):
        page.setting = f"{which} {page.setting}"
    page.games = []
    page.games_title = "Step through the game"
    if options.line:
        page.games.append(Exhibit("The game", options.line, seat, opening_step, scores))


class _Advice(NamedTuple):
    """The two parts of the sentence that says what to play."""

    headline: str
    detail: str
    needs_more_samples: bool = False


def _advice(study: JudgedStudy, seat: int, moves: Sequence[Json], level_with_best: Sequence[str]) -> _Advice:
    """Says what to play. `level_with_best` are the moves that are not significantly worse than the first of `moves`."""
    best = moves[0]
    is_solved = study.found["exact"]
    score = interval(best["score"], PERCENT)
    if is_solved and best["score"].low == best["score"].high:
        score = f"exactly {score}"
    if not level_with_best:
        return _Advice(f"For seat {seat}, {best['move']} has the highest score {study.scored}", f"{score}.")
    leaders = joined([best["move"], *level_with_best])
    are_equal = all(row["score"] == best["score"] for row in moves if row["move"] in level_with_best)
    is_sampled = not (is_solved or study.found.get("possible_deals"))
    if are_equal and not is_sampled:
        return _Advice(f"For seat {seat}, {leaders} are equally good", f"each scores {score} {study.scored}.")
    return _Advice(
        f"For seat {seat}, it is too close to call between {leaders}",
        f"{best['move']} scores {score} {study.scored}.",
        is_sampled,
    )


def _chart_of_moves(moves: Sequence[Json], headline: str, level_with_best: Sequence[str], table: Table) -> Chart:
    best, *others = [row["move"] for row in moves]
    names = [f"{best} (first)" if level_with_best else best]
    names += [f"{move} ({'too close to call' if move in level_with_best else 'clearly worse'})" for move in others]
    dots = {
        "names": [with_suit_signs(name) for name in names],
        "values": [row["score"] for row in moves],
        "axis": "score after the move",
        "style": PERCENT,
        "even": EVEN_SCORE,
        "hollow": "no clear difference from the first",
        "are_clear": [row["move"] not in level_with_best for row in moves],
    }
    return Chart("moves", with_suit_signs(headline), "dots", dots, table=table, place=Place.ANSWER)


def result_for_position(study: JudgedStudy, decision: Decision, assumptions: list[str], samples: int) -> AnalyzeResult:
    seat = decision.game.seat
    is_solved = study.found["exact"]
    moves = with_estimates(study.found["moves"])
    level_with_best = study.found.get("level_with_best", [])
    data = study.data(seat=seat, exact=is_solved, moves=moves, level_with_best=level_with_best, assumptions=assumptions)
    holders = study.found.get("holders")  # up to version 1.3 nothing was read
    shown = study.found.get("shown", [])
    if holders is not None:
        data |= {"holders": holders, "shown": shown}

    best, *others = moves
    advice = _advice(study, seat, moves, level_with_best)
    claims = [Claim(best["move"], other["move"]) for other in others if other["move"] not in level_with_best]
    finding = Finding(f"{advice.headline}: {advice.detail}", claims)

    frame = frame_of(moves)
    what_was_played = ""
    if decision.played is not None:
        what_was_played = f"In the game it chose {decision.name(decision.played)}."
    table = Table("moves", "Moves, best first", frame, {"score": PERCENT}, Place.BEHIND, is_ranked=True)
    position = _position(study.options, decision, asking(decision.game), what_was_played)
    position.place = Place.ANSWER
    parts: list[Part] = [table, _chart_of_moves(moves, advice.headline, level_with_best, table), position]
    if advice.needs_more_samples:
        parts.append(Note("More --samples may tell them apart."))
    parts += [Note(" ".join(shown)), Note(" ".join(assumptions)), _note_on_method(study, is_whole_game=False)]
    if holders:
        parts.append(_table_of_holders(holders, decision))
    page = study.page("What to play", finding, _size(study, samples), parts, [table, position])
    step = _step_of(decision)
    _add_the_game(page, study.options, seat, step, _viewer_scores({str(step): moves}, wrong_steps=()))
    holders_frame = None if holders is None else _frame_of_holders(holders)
    return AnalyzeResult(data, [page], None, is_solved, moves=frame, mistakes=None, holders=holders_frame)


def _mistake_in_words(mistake: Json) -> str:
    gain = in_pp(mistake["cost"], "more")
    return f"It chose {mistake['played']}, but {mistake['better']} would have scored {gain}."


def _name_of(mistake: Json) -> str:
    return f"Step {mistake['step']}: {mistake['played']} instead of {mistake['better']}"


def _finding_for_game(study: JudgedStudy, seat: int, mistakes: Sequence[Json]) -> str:
    if not mistakes:
        return f"No move of seat {seat} was clearly worse than another {study.scored}."
    costliest = mistakes[0]
    where = f"The costliest mistake of seat {seat} was at step {costliest['step']}."
    return f"{where} {_mistake_in_words(costliest).removesuffix('.')} {study.scored}."


def _table_of_mistakes(mistakes: Sequence[Json], frame: pd.DataFrame) -> Table:
    costliest = mistakes[:MOST_MISTAKES]
    texts = costs([mistake["cost"] for mistake in costliest])
    cells = [[_name_of(mistake), cost] for mistake, cost in zip(costliest, texts, strict=True)]
    return Table(
        "mistakes",
        "The costliest mistakes",
        frame.head(MOST_MISTAKES),
        place=Place.BEHIND if mistakes else Place.FILE,
        shown=(["mistake", "cost in percentage points"], cells),
        links=[Link(0, mistake["step"]) for mistake in costliest],
    )


def _chart_of_mistakes(mistakes: Sequence[Json], title: str, table: Table) -> Chart:
    costliest = mistakes[:MOST_MISTAKES]
    dots = {
        "names": [with_suit_signs(_name_of(mistake)) for mistake in costliest],
        "values": [mistake["cost"] for mistake in costliest],
        "axis": "cost, in percentage points of the score",
        "are_costs": True,
        "style": PP,
        "even": 0,
    }
    subtitle = f"These are the {MOST_MISTAKES} costliest." if len(mistakes) > MOST_MISTAKES else ""
    return Chart("mistakes", title, "dots", dots, subtitle, table, Place.ANSWER)


def _positions_of(mistakes: Sequence[Json], decisions: Sequence[Decision], options: AnalyzeOptions) -> list[Position]:
    decision_at = {decision.step: decision for decision in decisions}
    positions = []
    for mistake in mistakes:
        title = f"Step {mistake['step']}, in bout {mistake['bout']}"
        text = " ".join([_mistake_in_words(mistake), *mistake.get("shown", [])[:1]])
        position = _position(options, decision_at[mistake["step"]], title, text)
        position.worse = mistake["played"]
        position.better = mistake["better"]
        positions.append(position)
    return positions


def _scores_of_game(study: JudgedStudy, mistakes: Sequence[Json]) -> Json:
    """The game viewer's scores for every choice. A mistake's moves were valued again, so it uses those values."""
    at_mistakes = {str(mistake["step"]): mistake["moves"] for mistake in mistakes}
    at_every_choice = with_estimates(study.found.get("steps", {}))
    return _viewer_scores(at_every_choice | at_mistakes, wrong_steps=at_mistakes)


def result_for_game(study: JudgedStudy, selection: Selection) -> AnalyzeResult:
    seat = selection.seat
    is_solved = study.found["exact"]
    mistakes = with_estimates(study.found["mistakes"])
    data = study.data(seat=seat, exact=is_solved, decisions=len(selection.decisions), mistakes=mistakes)

    frame = frame_of(mistakes).reindex(columns=MISTAKE_COLUMNS)
    choices = plural(len(selection.decisions), "choice")
    table = _table_of_mistakes(mistakes, frame)
    positions = _positions_of(mistakes, selection.decisions, study.options)
    parts: list[Part] = [table, *positions]
    brief: list[Table | Position] = []
    if mistakes:
        title = f"Seat {seat} made {plural(len(mistakes), 'clear mistake')} in {choices}"
        parts.append(_chart_of_mistakes(mistakes, title, table))
        brief = [table, positions[0]]
    count = f"{len(mistakes)} of {choices} had a clearly better move. To score every move at step N, add --step N."
    parts += [Note(count), _note_on_method(study, is_whole_game=True)]

    finding = _finding_for_game(study, seat, mistakes)
    page = study.page(f"The mistakes of seat {seat}", finding, _size(study, study.options.samples), parts, brief)
    opening_step = mistakes[0]["step"] if mistakes else 1
    _add_the_game(page, study.options, seat, opening_step, _scores_of_game(study, mistakes))
    return AnalyzeResult(data, [page], _headline=None, exact=is_solved, moves=None, mistakes=frame)
