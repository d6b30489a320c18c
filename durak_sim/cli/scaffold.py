"""`new`: a working strategy to start from."""

import keyword
import re
import shlex
from pathlib import Path

from durak_sim.errors import InputError, quoted
from durak_sim.plugins.catalogue import homes, place_of
from durak_sim.wording import printable

TEMPLATE = '''\
from typing import Annotated

from durak_sim import PASS, TRANSFER, Phase, Range, View, strategy
from durak_sim.cards import cheapest


@strategy
def NAME(view: View, until_stock: Annotated[int, Range(0, 24)] = 2) -> int:
    """Plays its cheapest card, but adds no trump to an attack while the stock is longer than `until_stock`."""
    # A set of cards is an int with a bit for each card: & gives the cards in both sets, | those in either.
    if view.transfers & ~view.trumps:
        return cheapest(view.transfers, view.trumps) | TRANSFER
    card = cheapest(view.legal, view.trumps)
    adding = view.phase in (Phase.SET, Phase.THROW, Phase.PILE)
    if adding and card & view.trumps and view.stock > until_stock:
        return PASS  # in defence, PASS takes the table
    return card
'''
IN_TEMPLATE = {"Annotated", "PASS", "TRANSFER", "Phase", "Range", "View", "strategy", "cheapest", "int"}
DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]", re.IGNORECASE)


def write_strategy(given: str) -> None:
    is_path = given.lower().endswith(".py")
    name = re.sub(r"[- ]", "_", Path(given).stem if is_path else given)
    if not name.isidentifier() or keyword.iskeyword(name) or name in IN_TEMPLATE or len(name) > 100:
        raise InputError(
            f"{quoted(name)} cannot name a strategy. Use letters, digits and _, as in: durak-sim new miser"
        )
    if DEVICES.fullmatch(name):
        raise InputError(f"Windows reserves the file name {name}, so not everyone could use it. Choose another name.")
    path = Path(given) if is_path else Path("strategies") / f"{name}.py"
    if not is_path and (places := homes(Path()).get(name)):
        raise InputError(f"there is a strategy called {name} already ({place_of(places[0])}). Choose another name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(TEMPLATE.replace("NAME", name))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another name.") from None
    spec = shlex.quote(str(path) if is_path else name)
    print(printable(f"Wrote {path}. Edit it, and then try:\n  durak-sim compare {spec} lowest"))
