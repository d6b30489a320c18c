"""The coaching that `play` ends with, and the page for all the games in its folder."""

import json
from collections.abc import Sequence
from contextlib import suppress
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
from durak_sim.studies.coach.report import CoachResult
from durak_sim.studies.options import JUDGE, SAMPLES, CoachOptions

COACH_FOLDER = "coach"  # a run folder, so that no game is judged twice


def coached(lines: Sequence[str], out: str | None) -> CoachResult:
    """The coaching of some rounds, or of all those in a folder, of which they are the last."""
    if out is None:
        options = CoachOptions(
            samples=SAMPLES,
            read=[{"file": "", "game": game, "line": line, "seat": YOU} for game, line in enumerate(lines, 1)],
        )
        study = Coach(options, parse_record(lines[0]).rules, [resolve(JUDGE)], list(map(resolve, FOR_SCALE)))
        return cast(CoachResult, execute(Plan([study]), RunSettings()))
    plan = single("coach", {"files": Path(out, GAMES_FILE).as_posix(), "samples": SAMPLES, "seat": YOU})
    try:
        return cast(CoachResult, execute(plan, RunSettings(out=Path(out, COACH_FOLDER))))
    except Occupied:  # games have been taken out of the record
        return cast(CoachResult, execute(plan, RunSettings(out=Path(out, COACH_FOLDER), overwrite=True)))


def write_games_page(out: str) -> Path:
    """The last coaching, with any games that have come since. It plays nothing, so that leaving a game is quick."""
    page = Page("Your games", "A game is coached once it is finished.")
    with suppress(DurakError):
        if (earlier := load(user_path(out) / COACH_FOLDER)._pages[0]).games:
            page = earlier
            page.command = page.command.replace(f"{SOURCES}/", f"{COACH_FOLDER}/{SOURCES}/", 1)
    # The page's links count its games, so the others go behind those that were coached.
    lines = [json.dumps(json.loads(line)) for _, line in record_lines(Path(out, GAMES_FILE))]
    places = {game.line: place for place, game in enumerate(page.games)}
    for number, line in enumerate(lines, 1):
        if line not in places:
            places[line] = len(page.games)
            page.games.append(Exhibit(f"Game {number}: not coached", line, YOU, you=True))
    page.opens_on = places[lines[-1]]
    return write_page(out, page, False)
