"""`strategies` and `rules`: what there is to choose from."""

import json
import shutil
import sys
import textwrap
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from durak_sim.errors import DurakError
from durak_sim.rules import ALIASES, PRESETS, READERS, Rules, make_rules
from durak_sim.values import assignment, typed
from durak_sim.wording import label, printable


def _parameter(name: str, declared: dict[str, Any]) -> str:
    default, ends = declared["default"], declared["range"]
    shown = f"[{len(default)} numbers]" if isinstance(default, tuple) and len(default) > 4 else typed(default)
    return f"{name}={shown}" + (f" ({ends[0]}..{ends[1]})" if ends else "")


def list_strategies(as_json: bool) -> None:
    from durak_sim.identity.source import BUILT_IN
    from durak_sim.players.catalogue import from_home, homes, place_of
    from durak_sim.players.entrant import Entrant

    rows: list[dict[str, Any]] = []
    for name, places in homes(Path()).items():
        for home in places:
            row: dict[str, Any] = {"name": name, "from": place_of(home), "summary": "", "parameters": {}}
            try:
                with redirect_stdout(sys.stderr):  # a plug-in may print
                    player = from_home(name, home)
                row |= {
                    "summary": player.summary,
                    "parameters": Entrant.of(player, name).to_dict()["parameters"],
                }
            except DurakError as error:
                row["error"] = str(error)
            rows.append(row)
    if as_json:
        print(json.dumps({"strategies": rows}, indent=2))
        return
    indent = min(max(len(row["name"]) for row in rows), 24) + 2
    width = max(shutil.get_terminal_size().columns, 60) if sys.stdout.isatty() else 10_000
    for row in rows:
        source = "" if row["from"] == BUILT_IN else f" ({row['from']})"
        parameters = ", ".join(_parameter(*pair) for pair in row["parameters"].items())
        start = f"{label(row['name'])}  ".ljust(indent)
        for text in filter(None, [row.get("error", row["summary"]) + source, parameters]):
            print(textwrap.fill(printable(text), width, initial_indent=start, subsequent_indent=" " * indent))
            start = " " * indent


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
