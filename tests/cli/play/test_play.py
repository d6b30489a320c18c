"""A person at the table."""

import html
import io
import json
import re
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import COMMAND, POSIX_SIGNALS, cli, refused, wait_for, write

import durak_sim
from durak_sim.cli.play import coaching as own_games
from durak_sim.common.shell import split_command
from durak_sim.report.suits import with_suit_signs


@pytest.fixture
def typing(monkeypatch):
    monkeypatch.setattr(own_games, "SAMPLES", 100)
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


def last_game(file):
    return json.loads(Path(file).read_text("utf-8").splitlines()[-1])


def test_a_whole_game_ends_with_the_result_the_mistakes_and_a_viewer(typing):
    typing("1\n" * 200)
    shown, game = cli("play --out kept"), last_game("kept/games.jsonl")
    assert (shown.code, game["strategies"], game["fools"]) == (0, ["you", "master2"], [0])
    assert "You lose." in shown.out
    assert "You chose" in shown.out
    assert 'class="viewer"' in Path("kept/report.html").read_text("utf-8")
    cli("replay --check kept/games.jsonl")


def test_cards_hints_and_wrong_entries_and_an_unfinished_game_is_kept(typing):
    first = cli("run lowest --rules duel --set first=seat --game 1 --json").json["hands"][0][-1]
    typing(f"0\n99\nbanana\n2C\n\nhint\n {first.lower()} \n")
    cli("run lowest --games 1 --record games.jsonl")
    shown, game = cli("play lowest --set first=seat --record games.jsonl"), last_game("games.jsonl")
    assert (shown.out.count("is not a move here"), shown.out.count("%"), shown.code) == (4, 6, 0)
    assert (game["steps"][0]["move"], "ending" in game) == (f"attack {first}", False)
    assert cli("replay --check games.jsonl").out == "Checked 2 games: no faults.\n"


def test_any_rules_and_any_opponents(typing):
    typing("1\n" * 8)
    assert "your partner" in cli("play thrifty random --rules teams --set transfer=true").out
    refused("play lowest lowest --rules duel", "too many")
    refused(f"play --record {write('notes.txt', 'mine')}", "not a record")


@pytest.mark.slow
@POSIX_SIGNALS
def test_ctrl_c_keeps_the_game():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    running = subprocess.Popen(
        [*COMMAND, "play", "lowest", "--out", "kept"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    signal.signal(signal.SIGINT, before)
    wait_for(lambda: b"[1]" in running.stdout.readline(), running)
    running.send_signal(signal.SIGINT)
    assert running.wait(60) == 130
    assert (cli("replay kept/games.jsonl").code, Path("kept/report.html").exists()) == (0, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-8"])
def test_piped_moves_may_be_saved_in_any_way(encoding, monkeypatch):
    piped = io.BufferedReader(io.BytesIO("1\r\n♥\r\n".encode(encoding)))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped, "cp1252"))
    said = cli("play lowest --set first=seat --record games.jsonl").out
    assert (said.count("is not a move"), "'♥' is not a move" in said) == (1, True)


def test_undo_takes_a_move_back_and_marks_the_game(typing):
    typing("undo\n1\n")
    assert "no move to take back" in cli("play lowest --record plain.jsonl").out
    typing("2\n1\nundo\nundo\n1\n")
    cli("play lowest --record undone.jsonl")
    assert last_game("undone.jsonl") == last_game("plain.jsonl") | {"undone": True}


def test_an_unfinished_game_is_offered_and_carried_on(typing, monkeypatch):
    typing("1\n" * 5)
    cli("play thrifty --seed 4 --record whole.jsonl")
    typing("1\n" * 2)
    cli("play thrifty --seed 4 --record cut.jsonl")
    refused("play lowest --record cut.jsonl --resume", "is against thrifty")
    typing("1\n")
    cli("play --record cut.jsonl --resume")
    typing("y\n1\n1\n")
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    assert "Carry it on?" in cli("play --record cut.jsonl").out
    assert Path("cut.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()
    refused("play --record other.jsonl --resume", "unfinished")


@pytest.mark.slow
def test_a_folders_page_keeps_every_game(typing):
    def games():
        return json.loads(Path("g/report.html").read_text("utf-8").split("data-games='")[1].split("'>")[0])["games"]

    typing("1\n" * 200)
    cli("play --out g")
    (first,) = games()
    typing("quit\n")
    cli("play --out g --seed 1")
    assert (games()[0], games()[1]["title"], bool(first["scores"])) == (first, "Game 2: not coached", True)
    typing("1\n" * 200)
    cli("play --out g --resume")
    assert [bool(game["scores"]) for game in games()] == [True, True]


@pytest.mark.slow
def test_a_match_is_played_to_its_end_and_can_be_left_and_carried_on(typing):
    line = "play lowest --unit match --partner thrifty --set next_lead=after-fool --set target=7"
    typing("1\n" * 300)
    shown = cli(f"{line} --record whole.jsonl").out
    rounds = list(map(json.loads, Path("whole.jsonl").read_text("utf-8").splitlines()))
    assert [one["round"] for one in rounds] == [1, 2, 3, 4, 5][: len(rounds)]
    assert (rounds[-1]["strategies"], rounds[-1]["rules"]["teams"]) == (["you", "lowest", "thrifty", "lowest"], True)
    assert shown.count(" Match: ") >= shown.count("\n> ") > 20
    points = [durak_sim.Game.at(one).points for one in rounds]
    totals = [f"{sum(after[::2])}:{sum(after[1::2])}" for after in points]
    assert re.findall(r"^  Round \d: \d+:\d+, in all (\S+)", shown, re.MULTILINE) == totals
    assert re.findall(r"so the match stands at (\S+)", shown) == totals[:-1]
    assert re.search(rf"^(You (won|lost) the match|The match ended level at) {totals[-1]}\.$", shown, re.MULTILINE)
    assert max(len(line) for line in shown.splitlines()) <= 100
    in_first = sum(step["seat"] == 0 for step in rounds[0]["steps"])
    typing("1\n" * (in_first + 2))
    assert "unfinished" in cli(f"{line} --record parts.jsonl").out
    typing("1\n" * 300)
    resumed = cli("play --resume --record parts.jsonl").out
    assert Path("parts.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()
    assert resumed.partition("  Round 1: ")[2] == shown.partition("  Round 1: ")[2] != ""


def test_a_team_as_the_opponents(typing):
    typing("")
    cli("play lowest+thrifty --partner pairs --record game.jsonl")
    assert last_game("game.jsonl")["strategies"] == ["you", "lowest", "pairs", "thrifty"]
    refused("play lowest --partner pairs --rules duel", "no teams")


def games_on(page):
    """The games of a page's viewer, and the game and the step of each link to a mistake."""
    text = Path(page).read_text("utf-8")
    games = json.loads(html.unescape(re.search(r"data-games='(.*?)'", text)[1]))["games"]
    links = re.findall(r'data-game="(\d+)" data-step="(\d+)"', text)
    return games, [(int(game), step) for game, step in links]


@pytest.mark.slow
def test_the_page_links_to_the_finished_game_and_its_command_runs_beside_it(typing, monkeypatch):
    monkeypatch.setattr(own_games, "SAMPLES", 1200)  # this game's mistakes are small
    line = "play champion --seed 3 --out kept"
    typing("1\n1\nquit\n")
    cli(line)
    typing("1\n" * 200)
    cli(line)
    games, links = games_on("kept/report.html")
    assert links
    assert len(games) == 2
    assert all(games[game]["scores"][step]["mistake"] for game, step in links)
    (command,) = re.findall(r"<pre>durak-sim (.*?)</pre>", Path("kept/report.html").read_text("utf-8"))
    stored = json.loads(Path("kept/coach/result.json").read_text("utf-8"))
    monkeypatch.chdir("kept")
    assert cli("", *split_command(html.unescape(command)), "--json").json["error_rate"] == stored["error_rate"]


def test_the_page_of_a_game_that_can_be_carried_on_shows_no_card_of_another_hand(typing):
    typing("1\n1\nquit\n")
    cli("play lowest --unit match --partner lowest --seed 3 --out kept")
    record, ((game,), _) = last_game("kept/games.jsonl"), games_on("kept/report.html")
    on_the_table = {step["move"].split()[-1] for step in record["steps"]}
    unseen = {card for hand in record["hands"][1:] for card in hand} - on_the_table
    assert len(unseen) > 10
    assert {card for frame in game["frames"] for hand in frame["hands"] for card in hand.split()}.isdisjoint(unseen)
    story = Path("kept/report.html").read_text("utf-8").partition('class="stories"')[2].partition("</pre>")[0]
    assert with_suit_signs(record["hands"][0][0]) in story
    assert [card for card in unseen if with_suit_signs(card) in story] == []
    assert set(game["frames"][0]["hands"][0].split()) == set(record["hands"][0])
