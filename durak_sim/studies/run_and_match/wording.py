"""The words in which the reports of `run` and `match` differ."""

from typing import NamedTuple

from durak_sim.scheduler.job import Job


class Wording(NamedTuple):
    unit: str
    games: str
    key_of_games: str  # in the JSON object
    when: str  # the words for when a player's penalty points are counted
    length_unit: str
    dealt: str  # follows "the trumps", for the deal by which games are grouped
    level: str  # of a game that nobody wins alone


OF_ROUNDS = Wording(
    unit="round",
    games="rounds",
    key_of_games="games",
    when="in a round",
    length_unit="bouts",
    dealt="dealt",
    level="drawn",
)
OF_MATCHES = Wording(
    unit="match",
    games="matches",
    key_of_games="matches",
    when="at the end of a match",
    length_unit="rounds",
    dealt="first dealt",
    level="level",
)


def wording_of(job: Job) -> Wording:
    return OF_MATCHES if job.matches else OF_ROUNDS
