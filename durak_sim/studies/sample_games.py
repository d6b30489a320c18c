"""The games that a report shows as samples. They are a job's first games, and are not picked for what happens."""

import json
from collections.abc import Sequence

from durak_sim.records.frames import Exhibit
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.recorder import Recorder

SAMPLE_ROUNDS = 3  # of a job that plays single rounds
SAMPLE_MATCHES = 1  # only one, since each round of a match is shown separately
# These two bound the size of the report's page.
MOST_ROUNDS = 40
MOST_STEPS = 600  # of a round; a longer one is left out


def play_sample_games(job: Job, games: int, coordinator: Coordinator) -> list[Exhibit]:
    """Plays the job's first few games again, and returns an exhibit for each round. `games` is how many it has."""
    wanted = SAMPLE_MATCHES if job.matches else SAMPLE_ROUNDS
    game_numbers = range(1, min(wanted, games) + 1)
    record_lines = Recorder(job, coordinator).play(game_numbers)
    exhibits = []
    for record_line in record_lines[:MOST_ROUNDS]:
        record = json.loads(record_line)
        if len(record["steps"]) > MOST_STEPS:
            continue
        title = f"Match 1, round {record['round']}" if job.matches else f"Game {record['game']}"
        seat = _first_seat_of(job.entrants[0].name, record["strategies"])
        exhibits.append(Exhibit(title, record_line, seat))
    return exhibits


def _first_seat_of(name: str, names_by_seat: Sequence[str]) -> int:
    """The first seat of this player, or seat 0 if it has none."""
    return names_by_seat.index(name) if name in names_by_seat else 0
