"""For each line that was found, a position in which it clearly gains."""

from collections.abc import Iterator
from dataclasses import replace

from durak_sim.common.json_data import Json
from durak_sim.game.cardsets import ALL
from durak_sim.game.notation import Move, show
from durak_sim.game.state import GameState
from durak_sim.judge.examples import Example, clear_examples, exhibits_of
from durak_sim.playbooks.differences import facts_for
from durak_sim.playbooks.lines import Line
from durak_sim.players.compiled import ask_compiled
from durak_sim.players.entrant import Entrant
from durak_sim.players.playbook import playbook_player
from durak_sim.players.playbook_code import WITHOUT_LINE
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.discover.report import FOUND_FILE, Found
from durak_sim.studies.judged import usual_judge
from durak_sim.views.view import snapshot

EXAMPLES_PER_LINE = 1


def _example_data(example: Example, line: Line, gain: Estimate) -> Json:
    """An example as in the JSON. Its facts are about the card that the line prefers or avoids."""
    move_without_line, move_with_line = example.moves
    described_move = move_with_line if line.prefers else move_without_line
    card = described_move & ALL
    view = snapshot(example.decision.game)
    return {
        "line": example.topic + 1,
        **example.to_json("otherwise", "played"),
        "gain": list(gain),
        "card": show(card),
        "facts": facts_for(line, view, card),
    }


def find_exhibits(found: Found, job_of_base: Job, games: int, coordinator: Coordinator) -> Json:
    """Has the playbook play a job's first games in place of its base, and returns the examples for the manifest."""
    player = Entrant.of(playbook_player(FOUND_FILE, text="", lines=found.lines, base=found.base), FOUND_FILE)
    places = range(len(found.lines))
    players_without_a_line = [player.using({WITHOUT_LINE: place + 1}) for place in places]

    def contrasts(game: GameState, move: Move) -> Iterator[tuple[int, Move, Move]]:
        """For each line that changes the move: the line's place, the move without it, and the move with it."""
        for place, player_without_line in enumerate(players_without_a_line):
            other_move = ask_compiled(player_without_line, game)
            if other_move != move:
                yield place, other_move, move

    _, *other_entrants = job_of_base.entrants
    job = replace(job_of_base, entrants=(player, *other_entrants))
    judge = usual_judge(coordinator, job.seed)
    wanted = dict.fromkeys(places, EXAMPLES_PER_LINE)
    examples = []
    for example, gain in clear_examples(judge, job, games, wanted, contrasts, coordinator):
        line = found.lines[example.topic]
        examples.append((example, _example_data(example, line, gain)))
    return exhibits_of(examples)
