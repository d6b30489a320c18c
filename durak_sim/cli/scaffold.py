"""`new`: a working player to start from."""

import keyword
import re
import shlex
from pathlib import Path

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.files import user_path
from durak_sim.common.shell import join_command
from durak_sim.common.values import named_choice
from durak_sim.common.wording import printable
from durak_sim.players.catalogue import homes, place_of

STARTERS = Path(__file__).with_name("starters")
SUFFIXES = {"strategy": ".py", "playbook": ".playbook", "bot": ".py", "node": ".js"}
LONGEST_NAME = 100
# The starters use these names themselves.
IN_TEMPLATE = {"Annotated", "PASS", "TRANSFER", "Phase", "Range", "View", "strategy", "cheapest", "int", "Bot", "Turn"}
DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]", re.IGNORECASE)


def _check_name(name: str) -> None:
    if not name.isidentifier() or keyword.iskeyword(name) or name in IN_TEMPLATE or len(name) > LONGEST_NAME:
        raise InputError(
            f"{quoted(name)} cannot name a strategy. Use letters, digits and _, as in: durak-sim new miser"
        )
    if DEVICES.fullmatch(name):
        raise InputError(f"Windows reserves the file name {name}, so not everyone could use it. Choose another name.")


def _check_name_is_free(name: str) -> None:
    if places := homes(Path()).get(name):
        raise InputError(f"there is a strategy called {name} already ({place_of(places[0])}). Choose another name.")


def _write_starter(path: Path, kind: str, name: str) -> None:
    try:
        starter = (STARTERS / f"{kind}.txt").read_text("utf-8")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(starter.replace("NAME", name))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another name.") from None


def write_strategy(given: str, kind: str) -> None:
    """Writes a starter's file, and says how to try it. `given` is a name, or a path with the suffix of its kind."""
    kind = "playbook" if given.lower().endswith(SUFFIXES["playbook"]) else named_choice(kind, SUFFIXES, "kind")
    suffix = SUFFIXES[kind]
    is_path = given.lower().endswith(suffix)
    name = re.sub(r"[- ]", "_", Path(given).stem if is_path else given)
    _check_name(name)
    goes_by_its_name = suffix == ".py" and not is_path
    if goes_by_its_name:
        _check_name_is_free(name)
    path = user_path(given) if is_path else Path("strategies") / f"{name}{suffix}"
    _write_starter(path, kind, name)

    spec = name if goes_by_its_name else path.as_posix()
    if kind == "node":
        spec = f"cmd:node {shlex.quote(spec)}"
    command = join_command(["durak-sim", "compare", spec, "lowest"])
    print(printable(f"Wrote {path.as_posix()}. Edit it, and then try:\n  {command}"))
