import pytest
from conftest import plugin
from games import Table

import durak_sim
from durak_sim import Event, InputError, Phase, make_view
from durak_sim.cards import forgetful, narrowed, parse_cards, show


def test_a_typed_view_works_out_the_phase_and_the_legal_cards():
    view = make_view("7S 9D 6H", trump="KH", table="8D")
    assert (view.phase, show(view.legal), show(view.to_beat)) == (Phase.DEFEND, "6H 9D", "8D")
    view = make_view("8S 9C QD", trump="KH", table="8D/9D")
    assert (view.phase, show(view.legal), view.room) == (Phase.THROW, "8S 9C", 5)
    assert show(make_view("8S 9C", trump="KH", table="8D", rules="transfer").transfers) == "8S"


def test_a_typed_view_takes_what_a_counter_knows():
    view = make_view("7S", "KH", rules="teams", counts=[1, 2, 3, 4], known={1: "AS"}, discards="6C 6D", stock=10)
    assert (view.counts.tolist(), show(view.known[1]), view.stock, view.allies) == ([1, 2, 3, 4], "AS", 10, 0b100)
    assert not view.unseen & parse_cards("7S KH AS 6C 6D")


@pytest.mark.parametrize(
    ("position", "words"),
    [
        ({"hand": "7S 7S"}, "7S is twice"),
        ({"hand": "7S", "discards": "7S"}, "7S is both"),
        ({"hand": "2S"}, "2S is not in a deck of 36"),
        ({"hand": "7S", "table": "9D/8D"}, "8D does not beat 9D"),
        ({"hand": "7S", "counts": [1, 30], "stock": 20}, "30 in the other hands and 20 in the stock"),
        ({"hand": "7S KH", "stock": 3}, "KH is drawn last"),
    ],
)
def test_an_impossible_position_names_the_card_or_count(position, words):
    with pytest.raises(InputError, match=words):
        make_view(trump="KH", **position)


def test_the_view_remembers_what_all_have_seen():
    view = Table("7C 7D KS", "8C 9S TS").play("0 attack 7C", "1 beat 8C", "0 attack 7D").view
    assert show(view.known[1]) == "7C 7D 8C"
    events = [(Event(event.kind), event.seat, show(event.cards)) for event in view.history]
    assert events == [
        (Event.ATTACK, 0, "7C"),
        (Event.BEAT, 1, "8C"),
        (Event.ATTACK, 0, "7D"),
        (Event.TAKE, 1, "7C 7D 8C"),
    ]
    with pytest.raises(ValueError, match="read-only"):
        view.counts[0] = 9

    blank = forgetful(view)
    assert (blank.known.tolist(), blank.discards, len(blank.history), blank.unseen.bit_count()) == ([0, 0], 0, 0, 35)


def test_a_narrowed_view_gains_no_card():
    assert show(narrowed(make_view("7S 8S 9S", "KH"), parse_cards("8S AS"), 0).legal) == "8S"


def test_the_history_keeps_at_least_its_last_256_events():
    table = Table("7C JS", "QS KS", "8D AS")
    table.game.takes_in_row = -1000
    for bout in range(1, 400):
        seat, moves = table.choice
        history = table.play(f"{seat} {moves[0]}").view.history
        assert len(history) >= min(2 * bout, 256)
        assert (history[-2].seat, history[-1].kind, history[0].cards != 0) == (seat, Event.TAKE, True)


def test_a_view_and_its_worlds_know_whether_it_is_a_match():
    body = "@strategy\ndef told(view):\n    return (lowest_card(view.legal) if view.in_match == {} else -1)"
    compiled = {unit: plugin(f"{unit}.py", body.format(unit == "match")) for unit in ("run", "match")}
    seen = []

    class Watcher(durak_sim.Bot):
        def choose(self, turn):
            seen.append((turn.view.in_match, durak_sim.Game.at(turn).turn.view.in_match))
            return turn.moves[0]

    durak_sim.run(Watcher, compiled["run"], rules="duel", games=2, threads=1)
    in_rounds, seen[:] = set(seen), []
    durak_sim.match(Watcher, compiled["match"], rules={"preset": "duel", "target": 1}, matches=2, threads=1)
    assert (in_rounds, set(seen)) == ({(False, False)}, {(True, True)})
