"""Playing the jobs of a search for lines."""

from collections import Counter

from durak_sim.discovery.choices import Choices, collect, outcome_unit
from durak_sim.discovery.proposals import Proposer
from durak_sim.discovery.race import race
from durak_sim.engine.engine_job import DONE
from durak_sim.scheduler.driver import Played
from durak_sim.scheduler.ledger import Tally
from durak_sim.scheduler.searching import Proposing, Race
from durak_sim.scheduler.setup import setup_for
from durak_sim.scheduler.watchdog import GameInPlay, Watchdog


def play_race(job: Race, in_play: GameInPlay, played: Played, stop: int, watchdog: Watchdog) -> Played:
    arguments = in_play.game.words, in_play.engine_job.words, setup_for(job).seatings, *job.program
    race(*arguments, 0, 0, played.sums, watchdog.halt)  # compiling is no part of a strategy's time for a move
    with watchdog.following(job, lambda: in_play):
        return played.ended(race(*arguments, in_play.start, stop, played.sums, watchdog.halt), in_play)


def propose(job: Proposing, in_play: GameInPlay, played: Played, watchdog: Watchdog) -> Tally:
    lines, phases = job.playbooks[0], sum(1 << phase for phase in job.group[-1])
    arguments = in_play.game.words, in_play.engine_job.words, setup_for(job).seatings, *job.program[:2]
    collect(*arguments, 0, phases, table := Choices.empty(len(lines)), watchdog.halt)
    with watchdog.following(job, lambda: in_play):
        status, decisions = collect(*arguments, job.deals, phases, table, watchdog.halt)
    if played.ended(status, in_play).status != DONE:
        return Counter()
    unit = (in_play.engine_job.played + 1) * outcome_unit(in_play.game, in_play.engine_job)
    return Counter(
        {
            str(edit): place
            for place, edit in enumerate(Proposer(table, decisions, unit, lines, job.group, job.most_words).edits(), 1)
        }
    )
