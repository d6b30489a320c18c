"""`strategies`, `words` and `rules`: what there is to choose from."""

import json
import shutil
import sys
import textwrap
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from durak_sim.common.errors import DurakError, quoted
from durak_sim.common.values import BUILT_IN_PREFIX, assignment, typed
from durak_sim.common.wording import label, plural, printable
from durak_sim.players.identity.source import BUILT_IN
from durak_sim.rules import ALIASES, PRESETS, READERS, Rules, make_rules

if TYPE_CHECKING:
    from durak_sim.players.player import Player

WIDEST_NAME = 24  # a longer one pushes its summary to the right
MOST_NUMBERS_SHOWN = 4  # of a parameter's default
NARROWEST = 60  # columns
UNWRAPPED = 10_000  # columns, for a file or a pipe


def _parameter(name: str, declared: dict[str, Any]) -> str:
    default = declared["default"]
    ends = declared["range"]
    is_long = isinstance(default, tuple) and len(default) > MOST_NUMBERS_SHOWN
    shown = f"[{len(default)} numbers]" if is_long else typed(default)
    return f"{name}={shown}" + (f" ({ends[0]}..{ends[1]})" if ends else "")


def _width() -> int:
    return max(shutil.get_terminal_size().columns, NARROWEST) if sys.stdout.isatty() else UNWRAPPED


def _about(player: "Player") -> dict[str, Any]:
    return {"summary": player.summary, "parameters": {name: one.to_dict() for name, one in player.parameters.items()}}


def _about_playbook(path: Path) -> dict[str, Any]:
    """A playbook may be a stranger's, and its base any Python file, so the base is only named."""
    from durak_sim.playbooks.advice import sentence_of
    from durak_sim.playbooks.files import read_playbook

    playbook = read_playbook(path)
    lines = [{"text": str(line), "sentence": sentence_of(line)} for line in playbook.lines]
    base = playbook.base.removeprefix(BUILT_IN_PREFIX)
    return {
        "summary": f"{plural(len(lines), 'line')} on top of {base}.",
        "parameters": {},
        "title": playbook.title,
        "base": base,
        "lines": lines,
    }


def _row(name: str, place: str, about: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    row: dict[str, Any] = {"name": name, "from": place, "summary": "", "parameters": {}}
    try:
        with redirect_stdout(sys.stderr):  # a plug-in may print
            return row | about()
    except DurakError as error:
        return row | {"error": str(error)}


def list_strategies(as_json: bool) -> None:
    from durak_sim.players.catalogue import from_home, homes, place_of

    def about(name: str, home: Any) -> dict[str, Any]:
        return _about(from_home(name, home))

    rows = [
        _row(name, place_of(home), partial(about, name, home))
        for name, places in homes(Path()).items()
        for home in places
    ]
    for file in sorted(Path("strategies").glob("*.playbook"), key=Path.as_posix):  # a playbook goes by its path
        rows.append(_row(file.as_posix(), file.as_posix(), partial(_about_playbook, file)))
    if as_json:
        print(json.dumps({"strategies": rows}, indent=2))
        return
    longest_name = max(len(row["name"]) for row in rows)
    indent = min(longest_name, WIDEST_NAME) + 2
    for row in rows:
        _print_row(row, indent)


def _print_row(row: dict[str, Any], indent: int) -> None:
    summary = row.get("error", row["summary"])
    if row["from"] not in (BUILT_IN, row["name"]):
        summary += f" ({row['from']})"
    parameters = ", ".join(_parameter(name, declared) for name, declared in row["parameters"].items())
    start = f"{label(row['name'])}  ".ljust(indent)
    for text in (summary, parameters):
        if text:
            print(textwrap.fill(printable(text), _width(), initial_indent=start, subsequent_indent=" " * indent))
            start = " " * indent


def _playbook_aloud(row: dict[str, Any], folder: Path) -> list[str]:
    from durak_sim.players.catalogue import from_builtin, means_the_builtin

    sentences = []
    if row["title"]:
        sentences.append(f"Its title is {quoted(row['title'])}, which is not read as advice.")
    for number, line in enumerate(row["lines"], 1):
        sentences.append(f"{number:>3}. {line['sentence']}")
    base_name = row["base"].partition(":")[0]
    about_base = "It was not loaded for this description."
    if means_the_builtin(base_name, folder):
        about_base = from_builtin(base_name).summary
    sentences.append(f"Among the moves that are left, {row['base']} chooses. {about_base}")
    return sentences


def describe_player(spec: str, as_json: bool) -> None:
    from durak_sim.players.specs import playbook_in_spec, resolve

    path = playbook_in_spec(spec)
    with redirect_stdout(sys.stderr):
        row: dict[str, Any] = {"name": spec} | (_about_playbook(path) if path else _about(resolve(spec).player))
    if as_json:
        print(json.dumps({"strategies": [row]}, indent=2))
        return
    told = [f"{spec}: {row['summary']}", *(f"  {_parameter(*pair)}" for pair in row["parameters"].items())]
    if path:
        told += _playbook_aloud(row, path.parent)
    for text in told:
        print(textwrap.fill(printable(text), _width(), subsequent_indent=" " * 5))


def list_words(as_json: bool) -> None:
    from durak_sim.playbooks.sentences import THEY, listed_words
    from durak_sim.report.terminal import console_for, grid

    rows = listed_words()
    if as_json:
        print(json.dumps({"words": rows}, indent=2))
        return
    console = console_for(sys.stdout)
    for about in ("the position", "a card"):
        cells = [
            [row["name"], row["opposite"], row["memory"], row["sentence"]] for row in rows if row["about"] == about
        ]
        console.print(grid([f"about {about}", "opposite", "memory", "meaning"], cells), "")
    console.print(THEY)
    console.print("Memory is what you must remember for a word: none, the pickups, or all cards that were played.")
    console.print("Compare a word that has an N with a number or a rank: stock > 2, rank >= Q.")


def list_rules(source: str | None, changes: list[str], as_json: bool) -> None:
    """The presets side by side, or the one rule set that the flags give."""
    chosen = make_rules(source or "teams", dict(map(assignment, changes))) if source or changes else None
    columns = {"value": chosen} if chosen else {preset: make_rules(preset) for preset in PRESETS}
    values = {name: rules.model_dump() for name, rules in columns.items()}
    if as_json:
        print(json.dumps({"rules": values["value"]} if chosen else {"presets": values}, indent=2))
        return
    from durak_sim.report.terminal import console_for, grid

    rows = [
        [
            option,
            *(typed(column[option]).strip("[]") for column in values.values()),
            READERS[option].allowed,
            field.description or "",
        ]
        for option, field in Rules.model_fields.items()
    ]
    console_for(sys.stdout).print(grid(["option", *columns, "values", "meaning"], rows))
    print("\nChoose a preset with --rules duel, and change an option with --set deck=24.")
    print(f"Other names: {'; '.join(f'{alias} is {preset}' for alias, preset in ALIASES.items())}.")
