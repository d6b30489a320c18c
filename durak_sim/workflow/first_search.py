"""Compiling `grandmaster` on two cores. As a program, this compiles the parts that it needs last into the cache."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from durak_sim.learn.beliefs import beliefs, likely_sample
from durak_sim.native.cache import is_stored
from durak_sim.native.engine_cache import answer_of, has_template, start_python
from durak_sim.native.libraries import can_load_objects


@contextmanager
def compiling_the_search_too() -> Iterator[None]:
    """At the very first start it does nothing, since the other core has the engine to do."""
    is_wanted = can_load_objects() and not is_stored(beliefs) and has_template()
    process = start_python("-m", __name__, path=os.pathsep.join(sys.path)) if is_wanted else None
    yield
    answer_of(process)


if __name__ == "__main__":
    gc.disable()
    import numpy as np

    from durak_sim.background import started
    from durak_sim.game.state import GameState
    from durak_sim.lookahead.solver import solve_face_up
    from durak_sim.rules import make_rules
    from durak_sim.runner.engines import general
    from durak_sim.views.view import snapshot

    engine, game, factors = started(general), GameState.under(make_rules("duel")), np.frombuffer(b"")
    solve_face_up(game.words, 0, 0)
    odds = beliefs(snapshot(game), factors)
    with suppress(ValueError):  # the game has not been dealt, but the function is compiled by then
        likely_sample(snapshot(game), 0, odds)
    engine.result()
    os._exit(0)  # the command is waiting
