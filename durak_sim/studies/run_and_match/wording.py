"""The words in which the reports of `run` and `match` differ."""

from typing import NamedTuple

from durak_sim.scheduler.job import Job


class Wording(NamedTuple):
    a_game: str
    games: str  # the noun after a count; it is also the count's key in the JSON object
    rounds_or_matches: str
    when: str  # the words for when a player's penalty points are counted
    length_unit: str
    dealt: str  # follows "the trumps", for the deal by which games are grouped


OF_ROUNDS = Wording(
    a_game="a round",
    games="games",
    rounds_or_matches="rounds",
    when="in a round",
    length_unit="bouts",
    dealt="dealt",
)
OF_MATCHES = Wording(
    a_game="a match",
    games="matches",
    rounds_or_matches="matches",
    when="at the end of a match",
    length_unit="rounds",
    dealt="first dealt",
)


def wording_of(job: Job) -> Wording:
    return OF_MATCHES if job.matches else OF_ROUNDS
