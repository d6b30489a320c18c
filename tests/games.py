"""Games for tests to look into."""

import json

from hypothesis import strategies as st

from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import card_list, parse_card, show
from durak_sim.game.state import OVER
from durak_sim.lookahead.worlds import advance
from durak_sim.records.positions import set_up
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import walk
from durak_sim.records.writing import outcome
from durak_sim.rules import make_rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.recorder import Recorder
from durak_sim.studies.run_and_match.run import Run
from durak_sim.views.view import snapshot


class Table:
    """A position set up by hand, with hearts for trumps, to be played move by move."""

    def __init__(self, *hands, stock="", trump="6H", turn=0, **rules):
        self.rules = make_rules({"preset": "classic", "players": len(hands)} | rules)
        self.game = set_up(self.rules, parse_card(trump), list(map(card_list, hands)), card_list(stock), turn)

    def play(self, *moves):
        """Each move is written with its seat: "0 attack 6S"."""
        for text in moves:
            seat, move = text.split(" ", 1)
            assert self.game.seat == int(seat), f"it is for seat {self.game.seat} to decide, not for: {text}"
            advance(self.game.array, legal_moves(self.game)[move])
        return self

    @property
    def choice(self):
        return self.game.seat, list(legal_moves(self.game))

    @property
    def view(self):
        return snapshot(self.game)

    def hand(self, seat):
        return show(self.game.hands[seat])

    @property
    def result(self):
        assert self.game.phase == OVER
        return outcome(self.game)


@st.composite
def rule_sets(draw):
    players, deck = draw(st.integers(2, 8)), draw(st.sampled_from(range(20, 53, 4)))
    switches = {
        name: draw(st.booleans())
        for name in ("pile_on", "transfer", "stand_in", "draws", "opening_transfer", "show_trump")
    }
    return switches | {
        "players": players,
        "deck": deck,
        "teams": players in (4, 6, 8) and draw(st.booleans()),
        "hand": (hand := draw(st.integers(1, min(deck // players, 9)))),
        "redeal": draw(st.sampled_from([0, max(5, 3 * hand // 4 + 1)])),
        "opening": draw(st.sampled_from(["until-discard", "first-bout"])),
        "attack_limit": draw(st.sampled_from([1, 2, 6, 52])),
        "opening_limit": draw(st.sampled_from([0, 1, 5])),
        "throwers": draw(st.sampled_from(["all", "neighbours", "attacker"])),
        "lead": draw(st.sampled_from(["one", "set"])),
        "first": draw(st.sampled_from(["lowest-trump", "seat"])),
    }


def recorded(rules, number=1, strategy="random"):
    job = Run.plan({"strategies": strategy, "rules": rules}).requests[0].job
    return json.loads(Recorder(job, Coordinator(1)).play([number])[0])


def positions(rules, number=1, strategy="random"):
    """The game before each move of a seeded round, with that move. The last has the move None."""
    return walk(parse_record(json.dumps(recorded(rules, number, strategy))))


def comparable(view):
    arrays = {name: getattr(view, name).tolist() for name in ("counts", "known", "points", "places", "history")}
    return view._replace(**arrays, rules=view.rules._replace(penalties=view.rules.penalties.tolist()))
