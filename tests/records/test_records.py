import json
from pathlib import Path

import pytest
from conftest import cli, refused, write

GAME = {
    "rules": {"players": 2},
    "trump": "7C",
    "hands": [["9D", "AH"], ["QD", "8S"]],
    "attacker": 0,
    "steps": [{"seat": 0, "move": "attack 9D"}, {"seat": 1, "move": "beat QD"}, {"seat": 1, "move": "attack 8S"}],
    "ending": "decided",
    "fools": [0],
}


@pytest.mark.parametrize("rules", ["teams", "classic", "duel", "transfer"])
def test_what_is_recorded_replays(rules):
    cli(f"run random thrifty --rules {rules} --games 40 --record games.jsonl")
    assert cli("replay games.jsonl --check").out == "Checked 40 games: no faults.\n"


def test_any_game_can_be_had_by_its_number():
    cli("run random thrifty --games 30 --seed 5 --record games.jsonl")
    assert (
        cli("run random thrifty --seed 5 --game 24 --json").out
        == Path("games.jsonl").read_text("utf-8").splitlines(True)[23]
    )
    assert cli("run random thrifty --seed 5 --game 24").out == cli("replay games.jsonl --game 24").out
    assert cli("run lowest --game 1e12 --json").json["game"] == 10**12


def test_a_game_is_told_bout_by_bout():
    told = cli("replay", write("game.jsonl", json.dumps(GAME))).out
    for part in ("Bout 1: seat 0 attacks seat 1", "Beaten off: 9D QD.", "Seat 0 takes 8S.", "Fool: seat 0."):
        assert part in told


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_record_as_people_save_it(encoding):
    typed = json.dumps(GAME, ensure_ascii=False).replace("QD", "Д♦️").replace("AH", "Т♥").replace("9D", "♦9")
    typed = typed.replace('"seat": 1', '"seat": 1.0').replace("[0]", '["0"]')
    Path("typed.jsonl").write_bytes(f"\r\n{typed}\r\n\r\n".encode(encoding))
    assert cli("replay typed.jsonl") == cli("replay", write("clean.jsonl", json.dumps(GAME, indent=2)))


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"steps": [{"seat": 0, "move": "pass"}]}, 1, "step 1: seat 0 cannot pass"),
        ({"steps": [{"seat": 1, "move": "attack 8S"}]}, 1, "step 1: seat 1 moves"),
        ({"steps": [{"seat": 0, "move": "attack 9D", "legal": ["attack 9D"]}]}, 1, "the legal moves are"),
        ({"steps": GAME["steps"][:2]}, 1, "has an ending"),
        ({"steps": GAME["steps"] * 2}, 1, "step 4: the round is already over"),
        ({"fools": [1]}, 1, "fools should be [0]"),
        ({"hands": [["9D"], ["9D"]]}, 2, "9D is both"),
        ({"hands": 5}, 2, "must be a list"),
        ({"attacker": 2**70}, 2, "must be a seat"),
        ({"rules": {"players": 2, "tranfer": True}}, 2, "Did you mean transfer?"),
    ],
)
def test_a_fault_is_named_by_line_and_step(change, code, words):
    write("games.jsonl", f"{json.dumps(GAME)}\n\n{json.dumps(GAME | change)}\n")
    refused("replay games.jsonl --check", "line 3", words, "1 of 2 games", code=code)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no game"),
        ("{", "not JSON"),
        ("[{}]", "'trump' is missing"),
        ("[" * 100_000, "not JSON"),
        ("x" * 5_000_000, "longer than the limit"),
    ],
    ids=["empty", "cut", "array", "deep", "long"],
)
def test_a_broken_file_is_bad_input(text, words):
    write("games.jsonl", text)
    refused("replay games.jsonl", words)
    refused("replay games.jsonl --check", words)


def test_a_record_never_replaces_other_games_unasked():
    cli("run lowest --games 4 --record games.jsonl")
    cli("run lowest --games 8 --record games.jsonl")
    before = Path("games.jsonl").read_bytes()
    refused("run lowest --games 4 --record games.jsonl", "--overwrite")
    refused("run thrifty --games 8 --record games.jsonl", "--overwrite")
    refused("run thrifty --games 8 --record .", "not a file")
    refused("run thrifty --record more.jsonl", "--games")
    assert Path("games.jsonl").read_bytes() == before
    cli("run thrifty --games 2 --record games.jsonl --overwrite")
    assert [path.name for path in Path().iterdir()] == ["games.jsonl"]


def test_a_record_that_cannot_be_started_is_bad_input():
    refused(f"run lowest --games 1 --record {'x' * 300}.jsonl", "cannot record to")


@pytest.mark.parametrize("form", ["{}", "[{}]", "[\n{}\n]"])
def test_json_in_another_encoding_is_refused(form):
    named = json.dumps(GAME | {"strategies": ["René", "Zoë"]}, ensure_ascii=False)
    Path("games.json").write_bytes(form.format(named).encode("cp1252"))
    refused("replay games.json", "not UTF-8 or UTF-16")
