"""In a match a move is worth the side's score in the match."""

import json
import random
from pathlib import Path

import pytest
from conftest import cli, quick_among, refused, write

import durak_sim
from durak_sim import Game

# If seat 3 takes, it is the fool and its 3 points end the match, which its side wins with 4 points to 5.
LOSE_THE_ROUND = {"rules": {"teams": True}, "trump": "7H", "hands": [["6C", "AH"], [], [], ["7C"]], "attacker": 0}
LOSE_THE_ROUND |= {"round": 2, "points": [0, 0, 2, 1], "steps": [{"seat": 0, "move": "attack 6C"}]}
POLICY = "--policy champion"


def values(record, flags=POLICY):
    found = cli(f"analyze {flags} --json", write("game.jsonl", json.dumps(record))).json
    return {row["move"]: row["score"] for row in found["moves"]}


def test_losing_the_round_may_win_the_match():
    found = values(LOSE_THE_ROUND)
    assert (found["take"], found["beat 7C"]["high"] < 0.9) == ({"mean": 1, "low": 1, "high": 1}, True)
    assert (
        "take has the highest score in the match at 1:2 ahead: exactly 100" in cli(f"analyze game.jsonl {POLICY}").out
    )
    assert [values(LOSE_THE_ROUND, f"{POLICY} --unit round")[move]["mean"] for move in ("take", "beat 7C")] == [0, 1]
    from_level = values(LOSE_THE_ROUND, f"{POLICY} --points 0,0,0,0")
    assert from_level["take"]["high"] < from_level["beat 7C"]["low"]


def match_score(points, seat, teams):
    ours, theirs = (sum(points[side::2]) for side in (seat % 2, 1 - seat % 2))
    return (ours < theirs) + (ours == theirs) / 2


def by_move(game, seat, worth):
    for move in game.turn.moves:
        (after := game.copy()).play(move)
        yield worth(after) if after.over else (max if after.turn.seat == seat else min)(by_move(after, seat, worth))


ENDING_RULES = [{}, {"transfer": True}, {"penalties": [0, 2, 2, 5], "target": 6}, {"rounds": 2}]


@pytest.mark.parametrize("rules", quick_among(ENDING_RULES, {}))
def test_endings_have_the_values_that_brute_force_finds(rules):
    """The chance at a score from which the match goes on is that of a round which leaves no choice."""
    chance, deck, rules = random.Random(8), [rank + suit for rank in "JQKA" for suit in "CDH"], {"teams": True} | rules
    wanted_to_lose = 0
    for number in range(24):
        cards, points = chance.sample(deck, 5), [chance.randrange(4) for _ in range(4)] if number % 2 else [1, 2, 0, 0]
        ending = {"rules": rules, "trump": "6H", "hands": [cards[:3], [], [], cards[3:]], "attacker": 0}
        ending |= {"out": [2, 1], "round": 2, "points": points, "steps": []}
        game, found = Game.at(ending), [one["mean"] for one in values(ending).values()]
        assert (game.points, game.turn.view.in_match) == (points, True)
        for pick, bound in ((min, 0), (max, 1)):

            def worth(end, bound=bound):
                return bound if end.next_round() else match_score(end.points, 0, True)

            true = sorted(by_move(game, 0, worth))
            assert [pick(one, other) for one, other in zip(sorted(found), true, strict=True)] == true
        if points == [1, 2, 0, 0]:  # seat 3 would lose the match by winning the round
            by_round = [one["mean"] for one in values(ending, f"{POLICY} --unit round").values()]
            wanted_to_lose += 0 in by_round and max(found) < 1
    assert wanted_to_lose or "target" in rules or "rounds" in rules


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        ({"preset": "teams"}, {}),
        ({"preset": "teams", "target": 9, "next_lead": "after-fool"}, {}),
        ({"preset": "teams", "level": "play-on", "penalties": [0, 0, 1, 2]}, {}),
        ({"preset": "teams", "rounds": 4}, {"rounds": 3}),
        ({"preset": "classic", "players": 5, "penalties": [0, 0, 1, 1, 2]}, {}),
    ],
)
@pytest.mark.slow
def test_the_rest_of_a_match_is_worth_what_matches_that_are_played_come_to(rules, left):
    players = rules.get("players", 4)
    ending = {"rules": rules, "trump": "6H", "hands": [["AH"], ["7C"], *[[]] * (players - 2)], "attacker": 0}
    ending |= {"round": 1, "points": [0] * players, "steps": []}
    (found,), game = values(ending).values(), Game.at(ending)
    game.play("attack AH")
    if "next_lead" in rules:  # the fool sets the lead, so the match is played on from here
        scores = []
        for seed in range(600):
            ended = Game(rules, seed)._another_round(game.points, 2, 1 << 1)
            while True:
                while not ended.over:
                    ended.play(ended.ask("champion"))
                if not (following := ended.next_round()):
                    break
                ended = following
            scores.append(match_score(ended.points, 0, True))
        assert found["mean"] == pytest.approx(sum(scores) / len(scores), abs=0.045)
        return
    line_up = ["first=champion", *["champion"] * (players - 1)]
    played = durak_sim.match(*line_up, rules=rules | left, points=game.points, matches=20_000, seating="rotate")
    assert found["mean"] == pytest.approx(played.strategies.score[0], abs=0.015)


def test_a_sampled_value_is_that_of_matches_that_are_played():
    """Before any card is seen, the mean over the deals of the policy's own move is its score from there."""
    means = []
    for number in range(1, 41):
        game = Game("teams", number=number, points=[0, 3, 1, 3])
        value = values(game.record(), f"{POLICY} --samples 100")[game.ask("champion")]["mean"]
        means.append(value if game.turn.seat % 2 == 0 else 1 - value)
    played = durak_sim.match("champion", points="0,3,1,3", matches=20_000).sides.score[0]
    assert sum(means) / len(means) == pytest.approx(played, abs=0.035)


def test_a_game_with_points_has_the_rounds_of_that_match():
    rules = {"next_lead": "at-fool", "target": 9}
    durak_sim.match("lowest", rules=rules, matches=1, seed=3, record="match.jsonl")
    game, recorded = Game(rules, 3, points=[0] * 4), Path("match.jsonl").read_text("utf-8").splitlines()
    for number, line in enumerate(map(json.loads, recorded), 1):
        assert Game.at("match.jsonl", game=number, step=1).turn.view.points.tolist() == line["points"] == game.points
        while not game.over:
            game.play(game.ask("lowest"))
        assert game.record() == {key: value for key, value in line.items() if key != "strategies"}
        game = game.next_round()
    assert (game, number > 2) == (None, True)


def test_the_coach_tells_of_matches_and_gives_the_score_at_each_mistake():
    durak_sim.match("lowest", "champion", matches=3, record="matches.jsonl")
    lines = list(map(json.loads, Path("matches.jsonl").read_text("utf-8").splitlines()))
    scores = [
        match_score(Game.at(line).points, line["strategies"].index("lowest"), True)
        for line in lines
        if not Game.at(line).next_round()
    ]
    result = durak_sim.coach("matches.jsonl", policy="champion", samples=200)
    assert [match["score"] for match in result.to_dict()["matches"]] == scores
    assert f"You won {scores.count(1)} and lost {scores.count(0)} of 4 matches" in result.finding
    mistakes = result.to_dict()["mistakes"]
    assert [one["points"] for one in mistakes] == [lines[one["game"] - 1]["points"] for one in mistakes] != []
    singly = durak_sim.coach("matches.jsonl", policy="champion", samples=200, unit="round")
    assert f"of {len(lines)} single rounds" in singly.finding


@pytest.mark.slow
def test_a_review_of_matches_splits_their_gap_exactly():
    found = durak_sim.review("thrifty", against="pairs", by="champion", unit="match", games=400).to_dict()
    scores = [durak_sim.match(name, "pairs", matches=400).sides.score[0] for name in ("thrifty", "champion")]
    assert [found[key]["mean"] for key in ("score", "reference")] == scores
    assert sum(leak["cost"]["mean"] for leak in found["leaks"]) == pytest.approx(scores[1] - scores[0])
    assert found["examples"]
    assert all(len(example["points"]) == 4 for example in found["examples"])


ROUND = "trump: AH\nhand: {}\nfirst: {}\n{}\n"
TINY = "rules: duel, deck=20, hand=10, attack_limit=10, target=2\n"
HAND = "TC TD TH TS JH QH KH AH JC JD"


@pytest.mark.slow
def test_a_transcript_has_a_score_and_may_hold_a_whole_match():
    first = ROUND.format(HAND, "me", "TC TD TH TS\nJC JD JH\nQH\nKH\nAH")
    write("match.txt", TINY + first + ROUND.format(HAND, 0, "?"))
    assert [Game.at("match.txt", game=2).points, cli(f"analyze match.txt --game 2 {POLICY} --json").json["points"]] == [
        [0, 1]
    ] * 2
    assert "In round 2 the unfinished match stands at" in cli(f"coach match.txt {POLICY} --samples 50").out
    write("match.txt", TINY + first + first)
    assert "You won the match" in cli(f"coach match.txt {POLICY} --samples 50").out
    for text, words in (
        (first * 3, "has ended the match"),
        (f"{first}points: 1,0\n{first}", "leaves the points 0,1"),
        (ROUND.format(HAND, 0, "TC") + first, "needs a line such as points"),
        (f"points: 0,1,1\n{first}", "line 2: points must be 2 numbers"),
    ):
        write("bad.txt", TINY + text)
        refused("replay bad.txt", words)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--points 0,1,1,1,1", "4 numbers"),
        ("--points 0,4,1,1", "already ended"),
        ("--points 0,1,1,1 --unit round", "no say"),
        ("--points 0,1,1,1 --set rounds=3", "which one begins"),
        ("--points 0,1,1,1 --set rounds=3 --round 4", "no round 4"),
    ],
)
def test_a_score_that_cannot_be(flags, words):
    refused(f"analyze --hand '6S 9H QD' --trump 7H {flags}", words)
