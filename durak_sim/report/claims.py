"""Sentences that call somebody better, together with the same as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from durak_sim.report.text import NUMBER, Interval, interval
from durak_sim.report.verdicts import Lead, lead_in

SCORE = "score"
PENALTY = "penalty"


@dataclass(frozen=True)
class Claim:
    """`better` has the higher score, or the fewer penalty points.

    That is when the two play each other, unless `against` or `line_up` says otherwise.
    """

    better: str
    worse: str
    measure: str = SCORE
    against: tuple[str, ...] = ()  # the opponents that each of the two plays
    line_up: tuple[str, ...] = ()  # the one table at which both sit
    rules: Mapping[str, Any] = field(default_factory=dict)  # the options that differ from the study's

    def turned_round(self) -> "Claim":
        return replace(self, better=self.worse, worse=self.better)

    def as_shown_by(self, lead: Interval | None) -> list["Claim"]:
        """The claim if the lead of `better` is clear, its reverse if the other's is, and else none."""
        if lead is None:
            return []
        return self.if_it_is(lead_in(lead))

    def if_it_is(self, lead: Lead) -> list["Claim"]:
        """The claim if `better` is ahead, its reverse if it is behind, and else none."""
        if lead == Lead.UNCLEAR:
            return []
        return [self] if lead == Lead.AHEAD else [self.turned_round()]


@dataclass(frozen=True)
class Finding:
    """One or more sentences, with all that they claim."""

    text: str = ""
    claims: list[Claim] = field(default_factory=list)

    def followed_by(self, *more: "Finding") -> "Finding":
        parts = [self, *more]
        text = " ".join(part.text for part in parts if part.text)
        return Finding(text, [claim for part in parts for claim in part.claims])


def but_in_points(name: str, claim: Claim, gain: Interval, margin: Interval | None) -> Finding:
    """A sentence to follow a verdict on rounds, if the penalty points clearly tell otherwise.

    `name` stands for `claim.better`, whose score is higher by `gain` and whose points are fewer by `margin`.
    """
    by_score = claim.as_shown_by(gain)
    by_points = claim.as_shown_by(margin)
    if margin is None or not by_score or not by_points or by_score == by_points:
        return Finding()
    mean, low, high = margin
    way, size = ("fewer", margin) if mean > 0 else ("more", (-mean, -high, -low))
    text = f"But {name} takes {way} penalty points, by {interval(size, NUMBER)} a round."
    return Finding(text, [replace(by_points[0], measure=PENALTY)])
