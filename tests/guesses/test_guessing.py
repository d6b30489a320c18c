"""Guesses are possible deals, each as likely as the model of play makes it, and no hidden card has a say."""

import json
import random
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from conftest import cli, write
from games import recorded, rule_sets
from hypothesis import given
from hypothesis import strategies as st

import durak_sim
from durak_sim import Game
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import PASS, parse_cards, show, singles
from durak_sim.game.state import LEAD, OVER, stock_cards, stock_size
from durak_sim.guesses import likings
from durak_sim.guesses.clues import read_the_play
from durak_sim.guesses.guessing import Guesses, with_guess
from durak_sim.guesses.telling import holders_of, what_the_play_shows
from durak_sim.lookahead.worlds import advance
from durak_sim.records.positions import set_up
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import walk
from durak_sim.views.flat import flat_view_of

FIRST_LEAD = "rules: {}\ntrump: 9H\nhand: 6C 7D 10S JC QD KH\nfirst: 0\n?\n"


def positions(rules, number=1, strategy="random"):
    record = parse_record(json.dumps(recorded(rules, number, strategy)))
    return record, [(game.copy(), move) for game, move in walk(record) if game.phase != OVER]


@given(rule_sets(), st.integers(0, 1000))
def test_a_guess_has_the_same_view_and_gives_the_same_guesses(options, place):
    _, steps = positions(options)
    game, _ = steps[place % len(steps)]
    game.noise = 0
    guesses = Guesses(game)
    drawn = guesses.draw(range(4))
    for key, guess in enumerate(drawn):
        redealt = with_guess(game, guess, key)
        redealt.noise = 0
        assert flat_view_of(redealt).tolist() == flat_view_of(game).tolist()
        assert int(stock_cards(redealt)).bit_count() == stock_size(game)
        assert sum(redealt.hands[: game.rules.players]) + stock_cards(redealt) == sum(
            game.hands[: game.rules.players]
        ) + stock_cards(game)
        assert Guesses(redealt).draw(range(4)).tolist() == drawn.tolist()


def events_of(game):
    return game.history[: 2 * game.events].reshape(-1, 2).tolist()


def first_to_lead(hands, trumps):
    cards = [(not card & trumps, card, seat) for seat, hand in enumerate(hands) for card in hand]
    return min(cards)[2]


def deals_that_fit(record, game, tries):
    """Deals the cards that were not the viewer's at random, and keeps the deals that the same events can come from."""
    rng = random.Random(0)
    rules, events = record.rules, events_of(game)
    deck = [*(card for hand in record.hands for card in hand), *record.stock]
    own = int(game.hands[game.seat]) & ~game.seen
    shown = 0
    for cards, kind_and_seat in events:
        own |= cards & ~shown if kind_and_seat >> 32 == game.seat and kind_and_seat % 8 < 3 else 0
        shown |= cards
    places = [place for place, card in enumerate(deck) if not card & (own | record.trump)]
    for _ in range(tries):
        for place, card in zip(places, rng.sample([deck[place] for place in places], len(places)), strict=True):
            deck[place] = card
        hands = [deck[seat * rules.hand :][: rules.hand] for seat in range(rules.players)]
        if first_to_lead(hands, game.trumps) != record.attacker:
            continue
        other = set_up(rules, record.trump, hands, deck[rules.players * rules.hand :], record.attacker)
        start = other.copy()
        while other.events < len(events) or (other.seat, other.phase) != (game.seat, game.phase):
            cards, kind_and_seat = events[other.events] if other.events < len(events) else (0, 0)
            move = cards if kind_and_seat >> 32 == other.seat and kind_and_seat % 8 < 2 else PASS
            if other.phase == OVER or move not in legal_moves(other).values():
                break
            advance(other.array, move)
            if events_of(other) != events[: other.events]:
                break
        else:
            yield start, other


def chance_of_the_moves(start, game):
    """By the model's own definition: over the kinds of player, the product of the chances of a seat's moves."""
    chance = 1
    for seat, trail in enumerate(read_the_play(game).trails):
        if not trail.clues:
            continue
        playing, _, passing = likings.likings(likings.columns_of(trail.clues))
        by_kind = np.tile(likings.SHARES_OF_SLIPS, (likings.STYLES, 1))
        slips = np.array(likings.SLIPS)
        for number, clue in enumerate(trail.clues):
            places = [slot.deck_place for slot in trail.slots if slot.first_clue <= number and slot.deck_place >= 0]
            had = int(start.hands[seat]) | sum(int(start.top[place + 1] ^ start.top[place]) for place in places)
            cards = singles((clue.known | had & ~clue.seen) & clue.playable)
            of_move = {card: playing[:, number, card.bit_length() - 1] for card in cards}
            of_move |= {} if clue.phase == LEAD else {PASS: passing[:, number, 0]}
            share = of_move[clue.card] / sum(of_move.values())
            by_kind = by_kind * ((1 - slips) * share[:, None] + slips / len(of_move))
        chance *= by_kind.sum()
    return chance


def holding(games, cards, weights=None):
    held = [[[bool(hand & card) for hand in game.hands[: game.rules.players]] for card in cards] for game in games]
    return np.average(held, axis=0, weights=weights)


SMALL_TEAMS = {"preset": "teams", "deck": 20, "hand": 3}


@pytest.mark.parametrize(
    ("rules", "number", "step", "tries"),
    [
        ("teams", 1, 0, 4000),
        pytest.param("teams", 3, 1, 60_000, marks=pytest.mark.slow),
        pytest.param("duel", 2, 1, 40_000, marks=pytest.mark.slow),
        pytest.param({"preset": "duel", "deck": 20, "hand": 4}, 4, 5, 150_000, marks=pytest.mark.slow),
        pytest.param(SMALL_TEAMS, 5, 2, 150_000, marks=pytest.mark.slow),
    ],
)
def test_guesses_lie_as_deals_do_that_were_drawn_and_rejected(rules, number, step, tries):
    record, steps = positions(rules, number, "lowest")
    game, _ = steps[step]
    fitting = list(islice(deals_that_fit(record, game, tries), 2500))
    assert len(fitting) > 400
    guesses = Guesses(game)
    for heeds_clues in (False, True):
        weights = np.array([chance_of_the_moves(*pair) if heeds_clues else 1 for pair in fitting])
        expected = holding([other for _, other in fitting], guesses.cards, weights)
        drawn = [with_guess(game, guess, 0) for guess in guesses.draw(range(3000), heeds_clues=heeds_clues)]
        told = guesses.chances if heeds_clues else guesses.chances_by_the_deal
        tolerance = 2 * np.sqrt((weights**2).sum()) / weights.sum() + 0.025
        assert np.abs(holding(drawn, guesses.cards) - expected).max() < tolerance
        assert np.abs(told[:, : game.rules.players] - expected).max() < tolerance


@pytest.mark.parametrize("rules", ["teams", "duel"])
def test_nobody_holds_a_lower_trump_than_the_one_who_leads_first(rules):
    lower = parse_cards("6H 7H 8H TH JH QH")
    path = write("first.txt", FIRST_LEAD.format(rules))
    view = durak_sim.make_view("6C 7D TS JC QD KH", "9H", rules=rules)
    for source in (path, view):
        states = [Game.at(source, seed=seed)._state for seed in range(20)]
        assert [sum(state.hands[1:4]) & lower for state in states] == [0] * 20
        assert len({int(state.hands[1]) for state in states}) == 20

    result = durak_sim.analyze(path, policy="lowest", samples=20)
    in_stock = {row.card for row in result.holders.itertuples() if row.stock == 1 and not any(row.seats)}
    assert in_stock == set(show(lower).split())
    assert "nobody was dealt a lower trump than its KH. The stock holds TH (100%)" in str(result)
    unread = durak_sim.analyze(
        write("seat.txt", FIRST_LEAD.format(f"{rules}, first=seat")), policy="lowest", samples=20
    )
    assert (unread.holders.stock.nunique(), unread.to_dict()["shown"]) == (1, [])


def test_a_lead_after_a_fool_tells_nothing_of_the_trumps():
    typed = {"hand": "6C 7D TS JC QD KH", "trump": "9H", "policy": "lowest", "samples": 20, "points": [0, 1, 2, 3]}
    assert durak_sim.analyze(**typed).holders.stock.max() == 1
    assert durak_sim.analyze(**typed, rules={"preset": "teams", "next_lead": "after-fool"}).holders.stock.max() < 0.5


def test_a_position_that_breaks_the_rule_of_the_first_lead_is_read_without_it():
    found = durak_sim.analyze(hand="6H 7D TS JC QD KC", trump="9H", table="6C", policy="lowest", samples=20).to_dict()
    assert found["assumptions"] == []


def test_a_typed_attack_that_may_have_been_passed_on_tells_nothing_of_the_first_lead():
    typed = {"hand": "7C 9D TS JC KD QH", "trump": "9H", "rules": "transfer", "policy": "lowest", "samples": 20}
    told = [durak_sim.analyze(**typed, table=table).to_dict()["assumptions"] for table in ("6C", "6C 6D")]
    assert ["seat 1 leads because" in "".join(assumptions) for assumptions in told] == [True, False]


def test_no_guess_has_a_hand_that_would_have_been_redealt():
    _, steps = positions({"preset": "teams", "redeal": 5}, strategy="lowest")
    game, _ = steps[0]
    hands = Guesses(game).draw(range(3000))[:, :4].ravel().tolist()
    assert max(sum(name[1] == suit for name in show(hand).split()) for hand in hands for suit in "CDHS") == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "score"), [("--rules teams", 0.669), ("--rules duel", 0.58), ("--policy champion", 0.696)]
)
def test_the_first_lead_has_the_value_that_rejected_deals_give(flags, score):
    hand, trump = ("6C 8S QS AH 9D 9S", "7H") if "champion" in flags else ("6C 7D TS JC QD KH", "9H")
    moves = cli(f"analyze --hand '{hand}' --trump {trump} {flags} --json").json["moves"]
    scores = {row["move"]: row["score"]["mean"] for row in moves}
    assert (max(scores.values()) if "champion" in flags else scores["attack 6C"]) == pytest.approx(score, abs=0.042)


def test_one_who_took_has_no_card_that_would_have_beaten():
    text = "rules: teams, first=seat\ntrump: 9H\nhand: 9C TD TS JS QD KS\nfirst: 0\n9C + 6D\nJD/AD ?"
    found = durak_sim.analyze(write("took.txt", text), policy="lowest", samples=20).to_dict()
    chances = {row["card"]: row["seats"] for row in found["holders"]}
    assert all(0 < chances[card][1] < 0.6 * chances["8C"][1] for card in ("TC", "JC", "QC", "KC", "AC"))
    assert all(sum(row["seats"]) + row["stock"] == pytest.approx(1, abs=1e-3) for row in found["holders"])
    assert any(
        re.match(r"In bout 1 seat 1 took 9C, so it probably has no \w\w \(\d\d%\)", text) for text in found["shown"]
    )


@pytest.mark.slow
@pytest.mark.parametrize("player", ["champion", "careless.py"])
def test_what_is_told_comes_true_as_often_as_it_says(player):
    write(
        "careless.py",
        """
        from durak_sim import strategy
        from durak_sim.cards import mix
        from durak_sim.strategies import champion, random

        @strategy
        def careless(view):
            return random(view) if mix(view.noise, 1) % 5 == 0 else champion(view)
        """,
    )
    durak_sim.run(player, games=450, seed=9, record="games.jsonl")
    told, in_words = [], []
    for line in Path("games.jsonl").read_text("utf-8").splitlines():
        for game, _ in islice(walk(parse_record(line)), 12, None, 17):
            if game.phase == OVER:
                continue
            for row in holders_of(game):
                told += [
                    (chance, bool(game.hands[seat] & parse_cards(row["card"])))
                    for seat, chance in enumerate(row["seats"])
                ]
            for text in what_the_play_shows(game):
                in_words += claims_in(text, game)
    chances, truths = np.array(told).T
    for low, high in ((0.1, 0.3), (0.4, 0.6), (0.7, 0.9), (0.9, 1)):
        within = (low <= chances) & (chances <= high)
        assert truths[within].mean() == pytest.approx(chances[within].mean(), abs=0.06)
    assert not truths[chances == 0].any()
    said, came_true = np.mean(in_words, axis=0)
    assert (len(in_words) > 1000, came_true) == (True, pytest.approx(said, abs=0.05))


def claims_in(text, game):
    """The chance and the truth of each claim about a card."""
    for sentence in text.split(". "):
        seat = re.search(r"[Ss]eat (\d)", sentence)
        cards = game.hands[int(seat[1])] if seat else stock_cards(game)
        for lacks, card, percent in re.findall(r"(no )?(\w\w) \((\d+)%\)", sentence):
            yield int(percent) / 100, bool(cards & parse_cards(card)) != bool(lacks)
