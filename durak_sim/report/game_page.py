"""A page with nothing but a game, in a folder of the user's choice."""

from pathlib import Path

from durak_sim.common.errors import InputError
from durak_sim.common.files import StrPath, user_path, write_file, writing_to
from durak_sim.common.folder_names import MANIFEST
from durak_sim.game.state import OVER
from durak_sim.records.frames import Exhibit, asking, ending_in_words
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import checked_end
from durak_sim.report.export import OUR_PAGE, REPORT, html
from durak_sim.report.page import Page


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


def game_page(title: str, line: str, seat: int = 0) -> Page:
    record = parse_record(line)
    end = checked_end(record)
    finding = ending_in_words(end) if end.phase == OVER else f"The game is unfinished. {asking(end)}"
    games = [Exhibit(title, line, seat)]
    return Page(title, finding, f"Rules: {record.rules}.", rules=record.rules.model_dump(), games=games)
