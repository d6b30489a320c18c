import json
from pathlib import Path

import pytest
from conftest import cli, refused, write
from games import recorded

import durak_sim

# Leading the ace first wins; leading the seven lets seat 1 beat it and go out.
ENDGAME = {"rules": {"players": 2}, "trump": "6H", "hands": [["7C", "AS"], ["8C"]], "attacker": 0, "steps": []}


def analysis(record, flags=""):
    return cli(f"analyze {flags} --samples 500 --json", write("game.jsonl", json.dumps(record))).json


def test_an_endgame_for_two_is_exact():
    result = analysis(ENDGAME)
    assert (result["seat"], result["exact"]) == (0, True)
    assert result["moves"] == [
        {"move": "attack AS", "score": {"mean": 1, "low": 1, "high": 1}},
        {"move": "attack 7C", "score": {"mean": 0, "low": 0, "high": 0}},
    ]
    typed = cli("analyze --rules duel --hand '7♣ Т♠' --trump 6h --counts 1 --known 1=8C --stock 0 --json").json
    assert typed["moves"] == result["moves"]


def test_only_what_the_player_could_know_counts():
    game = recorded("teams", strategy="lowest")
    start = {key: game[key] for key in ("rules", "trump", "hands", "stock", "attacker")}
    hands, stock, other = [list(hand) for hand in game["hands"]], list(game["stock"]), (game["attacker"] + 1) % 4
    hands[other], stock[:6] = stock[:6], hands[other]
    result = analysis(start)
    assert result == analysis(start | {"hands": hands, "stock": stock})
    assert not result["exact"]
    assert sorted(row["move"] for row in result["moves"]) == sorted(game["steps"][0]["legal"])
    means = [row["score"]["mean"] for row in result["moves"]]
    assert means == sorted(means, reverse=True)
    assert all(row["score"]["low"] < row["score"]["mean"] < row["score"]["high"] for row in result["moves"])

    own = {"hand": " ".join(game["hands"][game["attacker"]]), "trump": game["trump"], "seat": game["attacker"]}
    assert durak_sim.analyze(**own, samples=500).to_dict()["moves"] == result["moves"]


def test_a_finished_game_gets_its_mistakes_listed():
    steps = [{"seat": 0, "move": "attack 7C"}, {"seat": 1, "move": "beat 8C"}]
    (mistake,) = analysis(ENDGAME | {"steps": steps})["mistakes"]
    assert [mistake[key] for key in ("step", "played", "better", "exact")] == [1, "attack 7C", "attack AS", True]
    assert mistake["cost"]["mean"] == 1
    assert analysis(ENDGAME | {"steps": steps}, "--seat 1 --out run")["mistakes"] == []


def test_the_costliest_mistake_comes_first_and_can_be_looked_at():
    game = recorded("duel")
    mistakes = analysis(game, "--seat 0 --policy champion --out run")["mistakes"]
    costs = [row["cost"]["mean"] for row in mistakes]
    assert len(costs) > 1
    assert costs == sorted(costs, reverse=True)
    assert analysis(game, f"--policy champion --step {mistakes[0]['step']}")["moves"] == mistakes[0]["moves"]
    assert durak_sim.load("run").to_dict()["mistakes"] == mistakes
    cli("verify run --all")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "needs a record"),
        ("--hand '7S 8S' --trump KH --discards 7S", "7S is both"),
        ("--hand '7S 8S' --trump KH --counts 2,6,6", "3 numbers for 2 players"),
        ("--hand '7S 8S' --trump KH --table AD", "no card to defend"),
        ("game.jsonl --hand 7S", "not both"),
    ],
)
def test_an_impossible_position(flags, words):
    refused(f"analyze --rules duel {flags}", words)


def test_a_lead_within_the_noise_is_too_close_to_call():
    position = {"hand": "7C 7H QD AC 10C JH", "trump": "9H", "table": "7S 7D", "rules": "transfer"}
    few = durak_sim.analyze(**position, samples=50)
    assert "too close to call" in few.finding
    assert {few.moves.move[0], *few.to_dict()["level_with_best"]} >= {"transfer 7C", "transfer 7H"}
    clear = durak_sim.analyze(hand="6C AH", trump="9H", counts=[2, 6], rules="duel", samples=20_000, policy="champion")
    assert (clear.to_dict()["level_with_best"], "highest score" in clear.finding) == ([], True)


def test_a_defence_stays_with_the_card_that_it_beat():
    flags = "--rules transfer --trump QH --hand '9D 9C JH KC AS 7S' --counts 6,4 --samples 50"
    typed, ordered = (cli(f"analyze {flags} --table '{table}' --json").json for table in ("8D 8C/TC", "8C/TC 8D"))
    assert typed == ordered
    assert "Table: 8C/TC  8D" in cli(f"analyze {flags} --table '8D 8C/TC'").out
    assert "table 7S/8S 7D;" in str(durak_sim.make_view("7C", "6H", "7D 7S/8S", rules="transfer", phase="pile"))


def test_one_game_of_several_says_which_it_is():
    write("six.jsonl", f"{json.dumps(ENDGAME)}\n" * 6)
    assert "game 1 of the 6" in cli("analyze six.jsonl").out
    assert "game 4 of the 6" in cli("replay six.jsonl --game 4").err
    found = cli("analyze six.jsonl --game 2 --json --out run").json
    assert (found["game"], found["games_in_file"]) == (2, 6)
    assert "game 2 of the 6" in cli("report run").out
    assert "of the" not in cli("replay", write("one.jsonl", json.dumps(ENDGAME))).err


def test_a_transcript_of_several_rounds_is_analysed_at_its_question():
    first_round = "trump: AH\nhand: TC TD TH TS JH QH KH JS JC JD\nfirst: 0\nTC/QC TD/QD TS/QS\n"
    rules = "rules: duel, deck=20, hand=10, attack_limit=10\npoints: 0,0\n"
    second_round = "trump: AH\nhand: TC TD TH TS JH QH KH JS JC JD\nfirst: 0\npoints: 1,0\n?\n"
    write("asked.txt", f"{rules}{first_round}\n{second_round}")
    line = "analyze asked.txt --policy lowest --samples 20"
    asked = cli(f"{line} --json").json
    assert (asked["game"], asked["points"], len(asked["moves"])) == (2, [1, 0], 10)
    first = cli(f"{line} --game 1 --out first --json").json
    assert first["game"] == 1
    assert "--game 1" in Path("first/report.html").read_text("utf-8")
