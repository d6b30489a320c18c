"""The coach, and its page in a real browser."""

import json
from pathlib import Path

import numpy as np
import pytest
from browser import on_a_phone
from conftest import cli, contents, played, refused, write

import durak_sim
from durak_sim.cards import parse_cards
from durak_sim.playbooks.differences import description, phrases_for
from durak_sim.stats.estimates import mean_of_losses

QUICK = "--samples 300"
WON_ENDING = {"rules": {"preset": "duel"}, "trump": "6H", "hands": [["7C", "AS"], ["8C"]], "attacker": 0}
THROWN_AWAY = WON_ENDING | {"steps": [{"seat": 0, "move": "attack 7C"}, {"seat": 1, "move": "beat 8C"}]}


def record(name, line="random champion --rules duel", number=1):
    return write(name, json.dumps(cli(f"run {line} --game {number} --json").json) + "\n")


def test_an_ending_is_solved_and_each_player_for_scale_gets_its_own_loss():
    found = cli("coach --json", write("end.jsonl", json.dumps(THROWN_AWAY))).json
    (mistake,) = found["mistakes"]
    told = [mistake[key] for key in ("file", "game", "step", "played", "better", "exact", "grade")]
    assert told == ["end.jsonl", 1, 1, "attack 7C", "attack AS", True, "blunder"]
    assert (found["decisions"], found["error_rate"]["mean"], mistake["cost"]["low"]) == (1, 1, 1)
    assert {row["name"]: row["error_rate"]["mean"] for row in found["scale"]} == {
        "lowest": 1,
        "champion": 0,
        "master": 0,
    }
    assert mistake["how"].startswith("they cannot beat it")


@pytest.mark.slow
def test_its_mistakes_are_those_of_a_long_analysis():
    record("game.jsonl")
    found = cli("coach game.jsonl --json").json
    assert found["error_rate"]["mean"] > found["scale"][-1]["error_rate"]["mean"]
    assert sum(kind["times"] for kind in found["kinds"]) == len(found["mistakes"]) > 2
    for mistake in found["mistakes"][:3]:
        moves = cli(f"analyze game.jsonl --step {mistake['step']} --seed 1 --samples 1500 --json").json["moves"]
        scores = {row["move"]: row["score"]["mean"] for row in moves}
        gain = scores[mistake["better"]] - scores[mistake["played"]]
        assert mistake["cost"]["low"] - 0.03 < gain < mistake["cost"]["high"] + 0.03


def test_noise_is_not_called_a_mistake():
    """The two sixes are alike in all but their suits, so neither is better."""
    game = {"rules": {"preset": "duel", "deck": 20, "hand": 2}, "trump": "AH", "attacker": 0}
    rest = [rank + suit for rank in "TJQKA" for suit in "CDHS" if rank + suit not in ("TC", "TD", "AH")]
    game |= {"hands": [["TC", "TD"], rest[:2]], "stock": [*rest[2:], "AH"], "steps": [{"seat": 0, "move": "attack TC"}]}
    write("even.jsonl", json.dumps(game))
    assert sum(len(durak_sim.coach("even.jsonl", samples=100, seed=seed).mistakes) for seed in range(40)) <= 2


def test_hidden_cards_have_no_say():
    game = json.loads(record("one.jsonl").read_text("utf-8"))
    game = {key: game[key] for key in ("rules", "trump", "hands", "stock", "attacker")} | {"attacker": 0}
    game["steps"] = [{"seat": 0, "move": f"attack {game['hands'][0][-1]}"}]
    found = []
    for stock in (game["stock"][:-1], game["stock"][-2::-1]):
        write("one.jsonl", json.dumps(game | {"stock": [*stock, game["trump"]]}))
        found.append(cli(f"coach one.jsonl {QUICK} --json").json)
    assert found[0] == found[1]


@pytest.mark.slow
def test_a_folder_grows_with_its_games_and_verifies():
    record("a.jsonl"), record("b.jsonl", "thrifty lowest")
    write("c.txt", "trump: Q♥\nhand: 6♦ 7♥ 8♥ 9♦ 9♠ K♥\n6♦/7♦ 7♥/10♥ + K♠ 9♥")
    first = played(cli(f"coach a.jsonl {QUICK} --seat 0 --out grown"))
    more, whole = (
        played(cli(f"coach a.jsonl b.jsonl c.txt {QUICK} --seat 0 --out {out}"))
        for out in ("grown", "whole --threads 1")
    )
    assert first + more == whole
    assert contents("grown") == contents("whole")
    assert durak_sim.verify("grown", every_block=True)
    assert durak_sim.load("grown").to_dict()["games"] == 3
    refused(f"coach a.jsonl c.txt {QUICK} --seat 0 --out grown", "game 1 of b.jsonl is there and not here")


@pytest.mark.slow
def test_it_follows_one_player_by_name_and_says_which():
    cli("run random lowest --rules duel --set deck=20 --games 2 --record two.jsonl")
    games = list(map(json.loads, Path("two.jsonl").read_text("utf-8").splitlines()))
    for name, flag in (("random", ""), ("lowest", "--player lowest")):
        steps = [step for game in games for step in game["steps"] if game["strategies"][step["seat"]] == name]
        found = cli(f"coach two.jsonl --samples 50 {flag} --json").json
        assert (found["player"], found["decisions"]) == (name, sum(len(step["legal"]) > 1 for step in steps))
    assert cli("coach two.jsonl --samples 50 --seat 0").out.startswith("You are the players called random and lowest.")
    refused("coach two.jsonl --player thrifty", "thrifty did not play in this game of random and lowest")


@pytest.mark.slow
def test_a_game_counts_once():
    game = json.loads(record("one.jsonl", "random --rules duel --set deck=20").read_text("utf-8"))
    start = {key: game[key] for key in ("rules", "trump", "hands", "stock", "attacker")} | {"steps": game["steps"][:5]}
    once = cli("coach one.jsonl --samples 50 --json").json
    write("start.jsonl", json.dumps(start))
    assert cli("coach start.jsonl one.jsonl one.jsonl one.jsonl --samples 50 --json").json == once


@pytest.mark.usefixtures("undrawn")
def test_a_transcript_that_has_grown_is_judged_anew():
    start = "trump: Q♥\nhand: 6♦ 7♥ 8♥ 9♦ 9♠ K♥\n6♦/7♦ 7♥/10♥ + K♠ 9♥"
    for text in (start, f"{start}\n6♣/8♥ + Q♦"):
        line = f"coach {write('t.txt', text)} --samples 50 --json"
        assert cli(f"{line} --out o").json == cli(line).json


def test_bad_input():
    record("a.jsonl")
    refused("coach a.jsonl --seat 2", "a.jsonl, line 1", "seat must be from 0 to 1")
    refused("coach a.jsonl --rules teams", "played under duel")
    refused("coach a.jsonl none.jsonl", "none.jsonl")
    refused(f"coach {write('many.jsonl', (json.dumps(WON_ENDING) + chr(10)) * 2001)}", "at most 2,000 games")
    assert "no choice" in cli("coach", write("none.jsonl", json.dumps(WON_ENDING))).out


def test_the_interval_of_an_error_rate_holds_it():
    chance = np.random.default_rng(0)
    losses = chance.exponential(0.1, (1000, 3, 20)) * (chance.random((1000, 3, 20)) < 0.25)
    assert sum(low <= 0.025 <= high for _, low, high in map(mean_of_losses, losses.tolist())) >= 940


def test_a_difference_in_words():
    view = durak_sim.make_view(hand="7C AS AD", trump="6H", rules="duel")
    moves = parse_cards("7C"), parse_cards("AS")
    assert description(phrases_for(view, *moves), *moves) == "it is one of a pair, and they cannot beat it in its suit"


TRYING = """
const named = (label) => one(`[aria-label="${label}"]`), cards = (query) => [...page.querySelectorAll(query)];
const found = {top: one(".felt").getBoundingClientRect().bottom, step: Number(one(".viewer").dataset.step)};
found.marks = [cards(".viewer .card.worse").length + cards(".viewer .card.better").length, one(".told").innerText];
named("See how it goes on").click(); named("Next step").click();
found.then = one(".said").innerText;
named("Back to the game").click(); one(".moves button").click();
found.clicked = Number(one(".viewer").dataset.step);
named("Try again").click();
found.asked = page.body.innerText;
const reply = (choice) => (choice.click(), one(".reply").innerText);
found.replies = cards("button.card, .felt + .controls button").map(reply);
named("Show the answer").click();
return {...found, answer: Number(one(".viewer").dataset.step)};
"""
# For each seat and step: every card that the viewer draws or names, but for the list of the moves that were made.
LOOKING = """
const seen = [], view = one('[aria-label="View"]');
const shown = () => {
  const parts = [...page.querySelectorAll(".viewer :is(.felt, .said, .told, .legend, .scores, .reply)")];
  return parts.map((part) => part.textContent).join(" ").match(/(10|[2-9JQKA])[♣♦♥♠]/g);
};
for (let seat = 0; seat < view.length - 1; seat++) {
  choose(view, seat); one('[aria-label="First step"]').click();
  for (let more = true; more; press("ArrowRight")) {
    seen.push([seat, Number(one(".viewer").dataset.step), shown(), one(".felt").offsetHeight, !!one(".moves")]);
    more = !one('[aria-label="Next step"]').disabled;
  }
}
return seen;
"""


@pytest.mark.slow
def test_the_page_opens_on_the_board_and_lets_you_try_again():
    record("game.jsonl")
    mistakes = cli(f"coach game.jsonl {QUICK} --out seen --json").json["mistakes"]
    page = on_a_phone("seen/report.html", TRYING)
    found, first = page["found"], min(mistakes, key=lambda one: one["step"])
    assert (found["top"] < 700, found["step"], page["overflow"]) == (True, mistakes[0]["step"], 0)
    assert (found["marks"][0] > 0, "You chose" in found["marks"][1], "You lost the round." in page["first"]) == (
        True,
        True,
        True,
    )
    assert ("One way it could go on" in found["then"], found["clicked"] <= first["step"]) == (True, True)
    assert not any(word in found["asked"] for word in ("worse", "better", "scores", "You chose"))
    assert all(" scores " in reply for reply in found["replies"])
    assert [any(words in reply for reply in found["replies"]) for words in ("what you played", "Well found")] == [
        True
    ] * 2
    assert found["answer"] == first["step"]


@pytest.mark.slow
def test_no_view_shows_a_card_that_its_seat_could_not_see():
    game = json.loads(record("game.jsonl", "random lowest").read_text("utf-8"))
    cli(f"coach game.jsonl {QUICK} --out seen")
    played_game, visible = durak_sim.Game("teams"), []
    for step in [*game["steps"], None]:
        state = played_game._state
        visible.append([int(state.hands[seat]) | state.seen | state.table for seat in range(4)])
        step and played_game.play(step["move"])
    seen = on_a_phone("seen/report.html", LOOKING)["found"]
    assert len(seen) == 4 * len(visible)
    for seat, step, cards, _, has_moves in seen:
        assert (parse_cards(" ".join(set(cards))) & ~visible[step - 1][seat], has_moves) == (0, seat == 0)
    assert len({(seat, height) for seat, _, _, height, _ in seen}) == 4
    stored = json.loads(Path("seen/report.html").read_text("utf-8").split("data-games='")[1].split("'>")[0])
    guessed = [frame for scored in stored["games"][0]["scores"].values() for frame in scored.get("then", ())]
    assert guessed
    assert all(frame["hands"][1:] == frame["known"][1:] for frame in guessed)


def test_a_mistake_links_to_its_own_game_or_to_none_if_that_is_not_on_the_page(monkeypatch):
    monkeypatch.setattr("durak_sim.studies.coach.report.MOST_GAMES_ON_PAGE", 2)
    games = []
    for suit in "CD":
        steps = [{"seat": 0, "move": f"attack 7{suit}"}, {"seat": 1, "move": f"beat 8{suit}"}]
        games += [WON_ENDING | {"hands": [[f"7{suit}", f"{rank}S"], [f"8{suit}"]], "steps": steps} for rank in "9TJQKA"]
    (page,) = durak_sim.coach(write("games.jsonl", "\n".join(map(json.dumps, games))), seat=0)._pages
    tables = [table for table in page.tables if table.name.endswith("mistakes")]
    rows = [(cells[0], link) for table in tables for cells, link in zip(table.cells()[1], table.links, strict=False)]
    linked = {}
    for where, link in rows:
        game, step = where.split(", step ")
        assert link is None or link[1] == int(step)
        linked.setdefault(game, set()).add(link and link[0])
    assert sorted(map(str, linked.values())) == ["{0}", "{1}"] + ["{None}"] * 10
