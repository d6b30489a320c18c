"""A page with nothing but a game, in a folder of the user's choice."""

from collections.abc import Sequence
from pathlib import Path

from durak_sim.common.errors import InputError
from durak_sim.common.files import StrPath, user_path, write_file, writing_to
from durak_sim.common.folder_names import MANIFEST
from durak_sim.common.values import typed
from durak_sim.game.state import OVER
from durak_sim.records.frames import Exhibit, asking, ending_in_words
from durak_sim.records.reading import Record, parse_record
from durak_sim.records.replay import checked_end
from durak_sim.records.scoreboard import RoundResult, Scoreboard
from durak_sim.report.export import REPORT, html
from durak_sim.report.game_words import game_words
from durak_sim.report.page import Page
from durak_sim.report.web_page import OUR_PAGE


def page_path(out: StrPath, overwrite: bool) -> Path:
    """A page replaces only an earlier page of this kind."""
    if not str(out):
        raise InputError("--out needs the name of a folder.")
    folder = user_path(out)
    path = folder / REPORT
    with writing_to(folder):
        if (folder / MANIFEST).exists():
            raise InputError(f"{folder} is a run folder, and its report is in the way. Choose another --out.")
        if path.exists() and not overwrite and OUR_PAGE.encode() not in path.read_bytes()[:500]:
            raise InputError(f"{path} is in the way, and durak-sim did not write it. Move it, or add --overwrite.")
    return path


def write_page(out: StrPath, page: Page, overwrite: bool) -> Path:
    path = page_path(out, overwrite)
    with writing_to(path):
        write_file(path, html([page]))
    return path


def _finding(rounds: Sequence[Record]) -> str:
    ends = [checked_end(record) for record in rounds]
    if rounds[0].in_match:
        results = [RoundResult.of(record, end) for record, end in zip(rounds, ends, strict=True)]
        return Scoreboard(results, rounds[0], seat=0).result
    (end,) = ends
    return ending_in_words(end) if end.phase == OVER else f"The game is unfinished. {asking(end)}"


def game_page(title: str, lines: Sequence[str], opens_on: int) -> Page:
    """The page of one round, or of the rounds of one match. `lines` are their records."""
    rounds = [parse_record(line) for line in lines]
    rules = rounds[0].rules
    return Page(
        title,
        _finding(rounds),
        game=game_words([rules], matches=rounds[0].in_match),
        setting=f"Rules: {rules}.",
        rules={option: typed(value) for option, value in rules},
        games=[Exhibit(f"Round {max(record.round, 1)}", line) for record, line in zip(rounds, lines, strict=True)],
        opens_on=opens_on,
    )
