"""The reader of the history follows the rules again, so it is held to the engine."""

import json

from games import recorded, rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st

from durak_sim.game.notation import PASS, SHOW, TRANSFER
from durak_sim.game.state import LEAD, OVER
from durak_sim.guesses.clues import NOBODY, read_the_play
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import walk
from durak_sim.records.typed_position import typed_game
from durak_sim.rules import make_rules


@settings(max_examples=120)
@given(rule_sets(), st.integers(1, 50))
def test_clues_are_the_decisions_that_the_engine_asked_for(options, number):
    record = parse_record(json.dumps(recorded(options, number)))
    steps = [(game.copy(), move) for game, move in walk(record) if game.phase != OVER]
    steps = [(game, move) for game, move in steps if not game.forgotten]
    (first, _), (last, _) = steps[0], steps[-1]
    reading = read_the_play(last)
    assert reading.first_attacker == (NOBODY if options["first"] == "seat" else record.attacker)
    assert reading.dealt[last.seat] == first.hands[last.seat]

    for seat, trail in enumerate(reading.trails):
        if seat == last.seat:
            continue
        asked = [(game, move) for game, move in steps[:-1] if game.seat == seat]
        played = [(game, move) for game, move in asked if move != PASS]
        with_cards = [clue for clue in trail.clues if clue.card]
        assert [clue.card for clue in with_cards] == [move & ~(TRANSFER | SHOW) for _, move in played]
        for clue, (game, _) in zip(with_cards, played, strict=True):
            hand = int(game.hands[seat])
            assert (clue.bout, clue.hand_size, clue.known) == (game.bout, hand.bit_count(), hand & game.seen)
            assert clue.is_transfer or hand & clue.playable == game.legal

        # Whoever is said to have let a card go by was asked, unless nobody could tell a set from a pile.
        passes = [game for game, move in asked if move == PASS]
        draws = [(slot.first_clue, first.top[slot.deck_place + 1] ^ first.top[slot.deck_place]) for slot in trail.slots]
        for place, clue in enumerate(trail.clues):
            drawn = [
                card
                for (since, card), slot in zip(draws, trail.slots, strict=True)
                if since <= place and slot.deck_place != NOBODY
            ]
            hand = clue.known | (int(first.hands[seat]) | sum(drawn)) & ~clue.seen
            assert hand.bit_count() == clue.hand_size
            if not clue.card and hand & clue.playable and options["lead"] == "one":
                assert any(
                    (game.bout, game.phase, game.table) == (clue.bout, clue.phase, clue.table) for game in passes
                )
        if options["lead"] == "one":
            noted = {(clue.bout, clue.phase) for clue in trail.clues if not clue.card}
            assert noted >= {(game.bout, game.phase) for game in passes}


def reading_of(rules="teams", **typed):
    return read_the_play(typed_game(make_rules(rules), **{"hand": "7C 9D TS JC KD QH", "trump": "9H"} | typed))


def test_a_typed_position_is_a_first_bout_only_with_the_whole_stock():
    assert reading_of().first_attacker == 0
    assert reading_of(table="6C").first_attacker == 3
    for later in ({"stock": 11}, {"discards": "6S 7S"}, {"bouts": 2}, {"counts": [6, 7, 6, 6]}):
        assert reading_of(**later).first_attacker == NOBODY


def test_a_typed_table_is_read_unless_it_does_not_say_who_led():
    (clue,) = reading_of(table="6C", stock=3).trails[3].clues
    assert clue.phase == LEAD
    assert reading_of({"preset": "duel", "transfer": True}, table="6C 6D").first_attacker == NOBODY
    shown = reading_of({"preset": "transfer", "show_trump": True}, table="6C ^6H", counts=[6, 6])
    assert (shown.first_attacker, shown.trails[1].clues) == (NOBODY, [])
