"""The records of a job's first rounds, for its report."""

import numpy as np

from durak_sim.engine.bookkeeping import round_noise
from durak_sim.engine.engine_job import FAILED, Seating
from durak_sim.game.deal import streams
from durak_sim.game.state import GameState
from durak_sim.jobs.job import Job
from durak_sim.lookahead.worlds import advance
from durak_sim.native.objects import address_of, c_function, c_function_type
from durak_sim.runner.chunks import is_fast
from durak_sim.runner.coordinator import Coordinator
from durak_sim.runner.driver import Played
from durak_sim.runner.host import writer_for
from durak_sim.runner.recorder import Recorder
from durak_sim.runner.setup import setup_for
from durak_sim.runner.threads import interruptibly

Round = tuple[GameState, list[list[int]]]  # as it was dealt, and its steps


def _overheard(job: Job, rounds: int) -> list[Round]:
    """From the fast driver, with Python between it and each strategy. Nothing, if one of them fails."""
    setup, halt, heard = setup_for(job), np.zeros(1, np.int64), list[Round]()
    game, seatings, played = setup.game.copy(), setup.seatings.copy(), Played.nothing(job, rounds * job.games_per_deal)
    codes = [entrant.playable.compiled.address for entrant in job.entrants]

    def ask(words: int, entrant: int, legal: int) -> int:
        if game.bout == game.events == 0:
            heard.append((game.copy(), []))
            halt[0] = len(heard) >= rounds
        move = c_function(codes[entrant], 3)(words, setup.values[entrant].ctypes.data, legal)
        heard[-1][1].append([game.seat, game.phase, legal, game.transfers, game.shows, move])
        return move

    listener = c_function_type(3)(ask)
    for seating in map(Seating, seatings):
        seating.strategy[:], seating.parameters[:] = address_of(listener), seating.entrant
    arguments = game.words, setup.engine_job.words.copy(), seatings, 0, rounds, played.sums, played.rows, halt
    return [] if setup.engines.calling.call(*arguments) == FAILED else heard


def _lines(job: Job, heard: list[Round]) -> list[str]:
    lines, noise = [], streams(job.seed)[1]
    for place, (game, steps) in enumerate(heard):
        if job.matches and game.noise != round_noise(noise, 0, place, job.seatings[0][0]):
            break  # this is the second match
        writer = writer_for(job, game, *((0, 0, place) if job.matches else (*divmod(place, job.games_per_deal), 0)))
        writer.add(steps)
        for *_, move in steps:
            advance(game.words, move)
        lines.append(writer.line(game))
    return lines


def first_rounds(job: Job, rounds: int, coordinator: Coordinator) -> list[str]:
    """A line for each; of matches, those of the first. A first start is spared compiling the pausable driver."""
    if is_fast(job) and (lines := interruptibly(lambda: _lines(job, _overheard(job, rounds)))):
        return lines
    return Recorder(job, coordinator.progress, coordinator.alone).play(range(1, 2 if job.matches else rounds + 1))[
        :rounds
    ]
