"""What the coach's page answers when a player tries a mistake again. It states no difference that the samples lack."""

from durak_sim.judge.decisions import Decision
from durak_sim.judge.verdicts import LEAST_MISTAKE, NO_GAIN, Verdict
from durak_sim.report.text import PERCENT, in_pp, interval
from durak_sim.stats.estimates import Estimate, sum_of


def _is_clear(lead: Estimate) -> bool:
    return lead.low > 0 or lead.high < 0


def _is_small(lead: Estimate) -> bool:
    return lead.low > -LEAST_MISTAKE and lead.high < LEAST_MISTAKE


def _better_or_worse(lead: Estimate) -> str:
    return in_pp(lead, "better") if lead.mean > 0 else in_pp(lead.scaled(-1), "worse")


def _beside_the_played(lead: Estimate, played: str) -> str:
    if _is_small(lead):
        return f"That is about as good as {played}, which you played."
    if _is_clear(lead):
        return f"Beside {played}, which you played, that is {_better_or_worse(lead)}."
    return f"The samples do not show whether that is better or worse than {played}, which you played."


def _beside_the_best(lead_of_best: Estimate) -> str:
    if _is_small(lead_of_best):
        return "Well found: it is about as good as the best move."
    if lead_of_best.low > 0:
        return f"The best move is {_better_or_worse(lead_of_best)}."
    return "The samples do not show how it compares with the best move."


def replies_to_tries(decision: Decision, verdict: Verdict) -> dict[str, list[str]]:
    """For each move at a mistake, by its name: its score beside that of the played move, and then beside the best."""

    def lead(place: int, over: int) -> Estimate:
        """Only the cost is measured as a difference. The others follow from two scores, which errs on the safe side."""
        score = verdict.scores[place]
        other = verdict.scores[over]
        assert score is not None
        assert other is not None
        if (place, over) == (verdict.better, 0):
            return verdict.cost
        return NO_GAIN if verdict.exact and score == other else sum_of(score, other.scaled(-1))

    played = decision.name(decision.moves[0])
    replies = {}
    for place, (move, score) in enumerate(zip(decision.moves, verdict.scores, strict=True)):
        assert score is not None
        beside = _beside_the_played(lead(place, over=0), played) if place else "That is what you played."
        if place == verdict.better:
            best = "Well found: it is the best move that the coach knows."
        else:
            best = _beside_the_best(lead(verdict.better, over=place))
        replies[decision.name(move)] = [f"{decision.name(move)} scores {interval(score, PERCENT)}. {beside} ", best]
    return replies
