"""Compiling a driver on two cores. As a program, this compiles the other core's part of it into the cache."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from durak_sim.engine.bookkeeping import begin_round, finish_game, finish_round
from durak_sim.engine.engine_job import EngineJob, Seating
from durak_sim.engine.pausable import play_on, warm_up_driver
from durak_sim.engine.playouts import warm_up_playouts
from durak_sim.engine.simulate import play_round
from durak_sim.game.state import GameState
from durak_sim.native.cache import ENGINE, announce_compiling, is_stored
from durak_sim.native.engine_cache import answer_of, compile_piece, start_python
from durak_sim.native.jit import need_jit
from durak_sim.native.libraries import can_load_objects

AT_A_TABLE = (GameState, EngineJob, Seating, None)
FAST, REVIEWING = "fast", "reviewing"


@contextmanager
def compiling_on_two_cores(driver: str) -> Iterator[None]:
    """The strategies are compiled within it. Should the other process fail, its part is compiled here later."""
    if not (driver and can_load_objects()) or is_stored(finish_game if driver == FAST else play_on):
        yield
        return
    need_jit()
    announce_compiling(ENGINE)
    process = start_python("-m", __name__, driver, path=os.pathsep.join(sys.path))
    yield
    if driver == FAST:
        compile_piece(play_round, AT_A_TABLE)
    answer_of(process)


if __name__ == "__main__":
    gc.disable()
    if sys.argv[1] == FAST:
        compile_piece(begin_round, (*AT_A_TABLE, int, bool))
        compile_piece(finish_round, (GameState, EngineJob))
        compile_piece(finish_game, (*AT_A_TABLE, None))
    else:
        from durak_sim.engine.reviewed import warm_up_decisions

        warm_up_driver()
        warm_up_playouts()
        warm_up_decisions()
    os._exit(0)  # the first start is waiting
