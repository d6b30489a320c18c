"""A game that a person has left. It may be carried on, so a page must not give its cards away."""

from durak_sim.game.notation import singles
from durak_sim.game.state import OVER
from durak_sim.records.reading import Record
from durak_sim.records.replay import walk
from durak_sim.records.transcript import YOU

PERSON = "you"  # the name that `play` gives its seat in a record


def as_it_may_be_shown(record: Record) -> Record:
    """If this is a person's unfinished game, hides the cards that they never held. Other records are unchanged."""
    is_a_persons_game = bool(record.strategies) and record.strategies[YOU] == PERSON
    if not is_a_persons_game or record.viewer is not None:
        return record
    seen = record.trump
    for game, _ in walk(record):
        seen |= int(game.hands[YOU])
    if game.phase == OVER:
        return record
    hidden = singles(record.rules.cards & ~seen)
    return record.model_copy(update={"viewer": YOU, "hidden": hidden})
