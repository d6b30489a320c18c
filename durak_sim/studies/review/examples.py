"""What illustrates a review's largest leaks: positions in which each clearly costs, and when each happens."""

from collections.abc import Iterator, Sequence

from durak_sim.common.json_data import Json
from durak_sim.engine.tally_layout import LEAKS
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState
from durak_sim.judge.examples import clear_examples, exhibits_of
from durak_sim.playbooks.lines import Expression
from durak_sim.playbooks.logic import holds
from durak_sim.playbooks.sentences import in_words
from durak_sim.playbooks.wordings import Voice
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.players.compiled import ask_compiled
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.stats.totals import Totals
from durak_sim.studies.judged import usual_judge
from durak_sim.studies.review.leaks import Leak, keys_of, name_of
from durak_sim.studies.review.logged import Decisions, leak_of
from durak_sim.studies.review.when import when
from durak_sim.views.view import View, snapshot

EXAMPLES_PER_LEAK = 2


def _is_met(condition: Expression | None, view: View) -> bool:
    if condition is None:
        return True
    values = {word.name: word.meaning(view) for word in POSITION_WORDS}
    return bool(holds(condition, values))


def find_exhibits(totals: Totals, leaks: Sequence[Leak], where: Expression | None, coordinator: Coordinator) -> Json:
    """Finds examples of these leaks in the first games of a review, and returns them for the manifest."""
    job = totals.job
    reference = job.entrants[-1]

    def contrasts(game: GameState, move: Move) -> Iterator[tuple[int, Move, Move]]:
        """Yields the leak's place in LEAKS, the move and the reference's move, if they differ and `where` holds."""
        better = ask_compiled(reference, game)
        if better == move:
            return
        view = snapshot(game)
        if _is_met(where, view):
            yield leak_of(view, move, better), move, better

    judge = usual_judge(coordinator, job.seed)
    wanted = {LEAKS.index(leak): EXAMPLES_PER_LEAK for leak in leaks}
    examples = []
    for example, cost in clear_examples(judge, job, totals.games, wanted, contrasts, coordinator):
        leak = LEAKS[example.topic]
        data = {"leak": keys_of(leak), **example.to_json("played", "better"), "cost": list(cost)}
        examples.append((example, data))
    return exhibits_of(examples)


def find_conditions(decisions: Decisions, leaks: Sequence[Leak]) -> Json:
    """Finds when each leak happens, for the manifest. It maps a leak's name to the extra keys of its JSON row.

    A leak for which no condition is found is left out.
    """
    conditions = {}
    for leak in leaks:
        if happens := when(decisions, LEAKS.index(leak)):
            conditions[name_of(leak)] = {
                "when": str(happens.condition),
                "when_sentence": in_words(happens.condition, Voice.OF_ANOTHER),
                "when_share": list(happens.share_of_cost),
                "when_usual": happens.share_of_chances,
            }
    return conditions
