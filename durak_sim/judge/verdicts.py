"""What the judge says of a move that was played, and when that move is a mistake."""

from typing import NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.stats.estimates import Estimate

LEAST_MISTAKE = 0.02  # a smaller cost is not called a mistake, however sure it is
NO_GAIN = Estimate(0.0, 0.0, 0.0)


class Verdict(NamedTuple):
    scores: list[Estimate | None]  # of the decision's moves, in their order. One that was not played out has None
    better: int  # the index of the move that the played move is compared with
    cost: Estimate  # how much more that move scores
    exact: bool  # whether the decision was solved

    def to_json(self) -> Json:
        """The verdict as a manifest stores it."""
        scores = [score and list(score) for score in self.scores]
        return {"scores": scores, "better": self.better, "cost": list(self.cost), "exact": self.exact}

    @classmethod
    def from_json(cls, stored: Json) -> "Verdict":
        scores = [score and Estimate(*score) for score in stored["scores"]]
        return cls(scores, stored["better"], Estimate(*stored["cost"]), stored["exact"])


def is_mistake(cost: Estimate) -> bool:
    """Whether a cost is significant, and large enough to be named."""
    return cost.low > 0 and cost.mean >= LEAST_MISTAKE
