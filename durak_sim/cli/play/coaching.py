"""The coaching that `play` ends with, and the page for all the games in its folder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from durak_sim.cli.play.saved_game import GAMES_FILE
from durak_sim.common.errors import DurakError
from durak_sim.common.files import user_path
from durak_sim.common.folder_names import SOURCES
from durak_sim.players.specs import resolve
from durak_sim.records.frames import Exhibit
from durak_sim.records.reading import parse_record
from durak_sim.records.sources import record_lines
from durak_sim.records.transcript import YOU
from durak_sim.report.game_page import write_page
from durak_sim.report.page import Page
from durak_sim.storage.execute import RunSettings, execute
from durak_sim.storage.opening import load
from durak_sim.storage.plan import Plan, single
from durak_sim.storage.resuming import Occupied
from durak_sim.studies.coach.coach import FOR_SCALE, Coach
from durak_sim.studies.coach.games import stored_game
from durak_sim.studies.coach.report import CoachResult
from durak_sim.studies.options import JUDGE, SAMPLES, CoachOptions

COACH_FOLDER = "coach"  # a run folder, so that no game is judged twice


def coach_rounds(rounds: Sequence[str]) -> CoachResult:
    """Coaches some rounds, given as lines of a record, and stores nothing."""
    games = [stored_game("", number, record_line, YOU) for number, record_line in enumerate(rounds, 1)]
    options = CoachOptions(samples=SAMPLES, read=games)
    rules = parse_record(rounds[0]).rules
    policy = resolve(JUDGE)
    for_scale = [resolve(spec) for spec in FOR_SCALE]
    study = Coach(options, rules, [policy], for_scale)
    return cast(CoachResult, execute(Plan([study]), RunSettings()))


def coach_folder(out: str) -> CoachResult:
    """Coaches all the games in a folder of `play`, and stores the result there."""
    plan = single("coach", {"files": Path(out, GAMES_FILE).as_posix(), "samples": SAMPLES, "seat": YOU})
    run_folder = Path(out, COACH_FOLDER)
    try:
        result = execute(plan, RunSettings(out=run_folder))
    except Occupied:  # games have been taken out of the record
        result = execute(plan, RunSettings(out=run_folder, overwrite=True))
    return cast(CoachResult, result)


def _page_of_last_coaching(out: str) -> Page | None:
    """The stored page, if there is one with games. Its command is changed to run in `out`."""
    try:
        page = load(user_path(out) / COACH_FOLDER)._pages[0]
    except DurakError:
        return None
    if not page.games:
        return None
    page.command = page.command.replace(f"{SOURCES}/", f"{COACH_FOLDER}/{SOURCES}/", 1)
    return page


def write_games_page(out: str) -> Path:
    """Writes the last coaching, with any games that have come since. It plays nothing, so that leaving is quick."""
    page = _page_of_last_coaching(out)
    if page is None:
        page = Page("Your games", "A game is coached once it is finished.")

    # The coach stores a line with this spacing, and a game is recognised by its line.
    rounds = [json.dumps(json.loads(record_line)) for _, record_line in record_lines(Path(out, GAMES_FILE))]
    place_on_page = {game.line: place for place, game in enumerate(page.games)}
    for number, record_line in enumerate(rounds, 1):
        if record_line not in place_on_page:
            # The page's links count its games, so the others go behind those that were coached.
            place_on_page[record_line] = len(page.games)
            page.games.append(Exhibit(f"Game {number}: not coached", record_line, YOU, you=True))
    page.opens_on = place_on_page[rounds[-1]]
    return write_page(out, page, overwrite=False)
