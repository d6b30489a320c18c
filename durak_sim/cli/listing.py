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

from durak_sim.errors import DurakError
from durak_sim.rules import ALIASES, PRESETS, READERS, Rules, make_rules
from durak_sim.values import assignment, typed
from durak_sim.wording import label, printable

if TYPE_CHECKING:
    from durak_sim.players.player import Player


def _parameter(name: str, declared: dict[str, Any]) -> str:
    default, ends = declared["default"], declared["range"]
    shown = f"[{len(default)} numbers]" if isinstance(default, tuple) and len(default) > 4 else typed(default)
    return f"{name}={shown}" + (f" ({ends[0]}..{ends[1]})" if ends else "")


def _width() -> int:
    return max(shutil.get_terminal_size().columns, 60) if sys.stdout.isatty() else 10_000


def _row(name: str, place: str, load: Callable[[], "Player"]) -> dict[str, Any]:
    from durak_sim.players.entrant import Entrant

    row: dict[str, Any] = {"name": name, "from": place, "summary": "", "parameters": {}}
    try:
        with redirect_stdout(sys.stderr):  # a plug-in may print
            player = load()
        return row | {"summary": player.summary, "parameters": Entrant.of(player, name).to_dict()["parameters"]}
    except DurakError as error:
        return row | {"error": str(error)}


def list_strategies(as_json: bool) -> None:
    from durak_sim.identity.source import BUILT_IN
    from durak_sim.players.catalogue import from_home, homes, place_of
    from durak_sim.players.specs import from_playbook

    rows = [
        _row(name, place_of(home), partial(from_home, name, home))
        for name, places in homes(Path()).items()
        for home in places
    ]
    for file in sorted(Path("strategies").glob("*.playbook"), key=Path.as_posix):  # a playbook goes by its path
        rows.append(_row(file.as_posix(), file.as_posix(), partial(from_playbook, file)))
    if as_json:
        print(json.dumps({"strategies": rows}, indent=2))
        return
    indent = min(max(len(row["name"]) for row in rows), 24) + 2
    for row in rows:
        source = "" if row["from"] in (BUILT_IN, row["name"]) else f" ({row['from']})"
        parameters = ", ".join(_parameter(*pair) for pair in row["parameters"].items())
        start = f"{label(row['name'])}  ".ljust(indent)
        for text in filter(None, [row.get("error", row["summary"]) + source, parameters]):
            print(textwrap.fill(printable(text), _width(), initial_indent=start, subsequent_indent=" " * indent))
            start = " " * indent


def describe_player(spec: str, as_json: bool) -> None:
    from durak_sim.playbooks.reading import read_line
    from durak_sim.playbooks.sentences import sentence_of
    from durak_sim.players.specs import resolve

    with redirect_stdout(sys.stderr):
        entrant = resolve(spec)
    parameters = entrant.to_dict()["parameters"]
    lines = [{"text": text, "sentence": sentence_of(read_line(text))} for text in entrant.lines]
    if as_json:
        row = {"name": entrant.name, "summary": entrant.player.summary, "parameters": parameters}
        row |= {"base": entrant.base.name, "lines": lines} if entrant.base else {}
        print(json.dumps({"strategies": [row]}, indent=2))
        return
    told = [f"{entrant.name}: {entrant.player.summary}"]
    told += [f"{number:>3}. {line['sentence']}" for number, line in enumerate(lines, 1)]
    if entrant.base:
        told.append(f"Among the moves that are left, {entrant.base.name} chooses. {entrant.base.player.summary}")
    else:
        told += [f"  {_parameter(*pair)}" for pair in parameters.items()]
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
        cells = [[row["name"], row["opposite"], row["sentence"]] for row in rows if row["about"] == about]
        console.print(grid([f"about {about}", "opposite", "meaning"], cells, numeric=False), "")
    console.print(THEY)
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
    console_for(sys.stdout).print(grid(["option", *columns, "values", "meaning"], rows, numeric=False))
    print("\nChoose a preset with --rules duel, and change an option with --set deck=24.")
    print(f"Other names: {'; '.join(f'{alias} is {preset}' for alias, preset in ALIASES.items())}.")
