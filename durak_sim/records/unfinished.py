"""A game that a person has left. It may be carried on, so a page must not give its cards away."""

from durak_sim.game.notation import card_list, names
from durak_sim.game.state import OVER
from durak_sim.records.reading import Record
from durak_sim.records.replay import walk
from durak_sim.records.transcript import YOU

PERSON = "you"  # the name that `play` gives its seat in a record


def as_it_may_be_shown(record: Record) -> Record:
    """The record as its person saw it if they have not finished it, and otherwise as it is."""
    if record.strategies[:1] != [PERSON] or record.viewer is not None:
        return record
    held = record.trump
    for game, _ in walk(record):
        held |= int(game.hands[YOU])
    if game.phase == OVER:
        return record
    return record.model_copy(update={"viewer": YOU, "hidden": card_list(names(record.rules.cards & ~held))})
