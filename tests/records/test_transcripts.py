"""Games as people write them down: transcripts, loose records, and positions from memory."""

import json
import os
import random
import re
import threading
from pathlib import Path

import pytest
from conftest import cli, refused, write
from games import recorded, rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st

import durak_sim
from durak_sim import InputError
from durak_sim.common.values import typed
from durak_sim.game.notation import PASS, SHOW, TRANSFER, parse_cards, show
from durak_sim.game.state import DEFEND
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import checked_end, walk
from durak_sim.records.transcript import transcribed

GAME = """\
trump: Q♥
hand: 6♦ 7♥ 8♥ 9♦ 9♠ K♥
first: 0

6♦/7♦ 7♥/10♥ + K♠ 9♥
6♣/8♥ + Q♦
9♦/K♦ 9♠ + 6♠ 7♠
"""


def written_down(record, you):
    """A transcript, by one who sat at seat `you`."""
    players = record["rules"].get("players", 4)
    rules = ", ".join(["classic", *(f"{name}={typed(value).strip('[]')}" for name, value in record["rules"].items())])
    lines = [f"rules: {rules}", f"trump: {record['trump']}", f"hand: {' '.join(record['hands'][you])}"]
    lines += [f"first: {(record['attacker'] - you) % players}"]
    lines += [f"dealer: {players - 1 - you}"] if not record["stock"] and you < players - 1 else []
    words, open_cards, bout, stock = [], [], 0, parse_cards(record["stock"])
    for game, move in walk(parse_record(json.dumps(record))):
        if game.bout != bout:
            left = int(game.top[game.rules.deck] ^ game.top[game.drawn])
            drawn = show(stock & ~left & int(game.hands[you]))
            lines.append(" ".join(words) + (f" + {drawn}" if drawn else ""))
            words, open_cards, bout, stock = [], [], game.bout, left
        if move not in (None, PASS) and game.phase == DEFEND and not move & (TRANSFER | SHOW):
            words[open_cards.pop(0)] += f"/{show(move)}"
        elif move not in (None, PASS):
            open_cards += [] if move & SHOW else [len(words)]
            seat = "" if game.seat in (you, game.attacker) else f"{(game.seat - you) % players}:"
            words.append(("^" if move & SHOW else ">" if move & TRANSFER else seat) + show(move))
    return "\n".join(lines)


@given(rule_sets(), st.integers(1, 10**9), st.integers(0, 7))
def test_a_random_game_is_read_back_from_any_seat(rules, number, seat):
    record, you = recorded(rules, number), seat % rules["players"]
    read = json.loads(transcribed(written_down(record, you), "game.txt")[0][1])
    assert (read["ending"], read["bouts"]) == (record["ending"], record["bouts"])
    assert read["places"] == record["places"][you:] + record["places"][:you]
    checked_end(parse_record(json.dumps(read)))


@settings(max_examples=6)
@given(rule_sets(), st.integers(1, 10**9))
def test_its_analysis_is_that_of_the_full_record(rules, number):
    def analysis(file):
        found = durak_sim.analyze(file, seat=0, samples=30, policy="thrifty", threads=1).to_dict()
        return found["decisions"], [{key: one[key] for key in ("bout", "played", "moves")} for one in found["mistakes"]]

    record = recorded(rules | {"hand": min(rules["hand"], 4), "redeal": 0}, number, "lowest")
    assert analysis(write("game.txt", written_down(record, 0))) == analysis(write("game.jsonl", json.dumps(record)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_transcript_as_people_type_it(encoding):
    typed_in = (
        "# вчера\r\nTrump = Дч\r\n HAND: 6б, 7ч, 8ч, 9б, 9п, Кч  # мои\r\n\r\n6d / 7d,  7h/TH+Кп 9 h\r\n6т/8ч + Дб\r\n"
    )
    Path("typed.txt").write_bytes(f"{typed_in}9б\\Кб; 9п took + 6п 7п".encode(encoding))
    assert cli("replay typed.txt --json").json == cli("replay --json", write("clean.txt", GAME)).json


def test_cards_that_were_never_seen_are_not_shown():
    told = cli("replay --out seen", write("game.txt", GAME)).out + Path("seen/report.html").read_text("utf-8")
    assert "?? ?? ??" in told
    assert not re.search(r"\b[AJ][CDHS♣♦♥♠]", told.partition("<script>")[0])
    refused("analyze game.txt --seat 1", "only the hand of seat 0")


@pytest.mark.parametrize(
    ("ending", "moves"),
    [
        ("?", {"attack 6S", "attack 7S", "attack 9H", "attack QD", "attack KH", "attack KS"}),
        ("K♠/A♠ ?", {"attack KH", "pass"}),
        ("K♠ take ?", {"attack KH", "pass"}),
        ("6♠/8♠ + 6♥\nJ♦ ?", {"beat 6H", "beat 9H", "beat QD", "beat KH", "take"}),
    ],
)
def test_an_open_decision_is_scored(ending, moves):
    assert set(durak_sim.analyze(write("game.txt", GAME + ending), samples=20).moves.move) == moves


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("6♠/7♦", "7♦ does not beat 6♠"),
        ("Q♦/7♥ + A♣", "7♥ was discarded in line 5"),
        ("A♣", "A♣ is not in your hand"),
        ("6♠/9♠ 1:9♦", "seat 1 may not add 9♦"),
        ("6♠/8♠ 7♠", "7♠ matches no rank"),
        ("6♠/8♠", "you drew 1 card after this bout, but 0"),
        ("6♠/8♠ + K♦", "K♦ has been in the hand of seat 1 since line 7"),
        ("6♠/Q♥", "still lies under the stock"),
        ("6♠ >6♥", "needs transfer=true"),
        ("6♠/2♠", "deck=52"),
        ("6♠ ?", "write take before the ?"),
        ("6♠/8x", "'8X' is not a card"),
    ],
)
def test_a_slip_of_the_pen_gets_the_line_the_card_and_the_reason(line, words):
    write("game.txt", GAME + line)
    refused("replay game.txt", "game.txt, line 8: ", words)


def test_an_order_that_the_engine_lacks_is_mended():
    start = "rules: duel, lead=set\ntrump: 6H\nhand: 8C 8D 9S KS AS AC\n"
    steps = json.loads(transcribed(start + "8C 8D/9D 9S + 6C 6D 6S", "")[0][1])["steps"]
    assert [step["move"] for step in steps if " " in step["move"]] == ["attack 8D", "attack 8C", "beat 9D", "attack 9S"]


def test_nothing_but_a_refusal_comes_of_a_mangled_transcript():
    chance, refusals = random.Random(0), 0
    texts = [written_down(recorded({"preset": name, "show_trump": True}, 3), 0) for name in ("transfer", "teams")]
    for _ in range(600):
        parts = re.findall(r"\w+|\W", chance.choice(texts))
        for _ in range(chance.randint(1, 3)):
            parts[chance.randrange(len(parts))] = chance.choice([*parts[::9], *"/>^+?\n:=#", "take", "1:", "9:", ""])
        try:
            checked_end(parse_record(transcribed("".join(parts), "game.txt")[0][1]))
        except InputError as error:
            refusals += str(error).startswith("game.txt")
    assert 400 < refusals < 600
    refused(f"replay {write('long.txt', GAME * 9000)}", "limit of 256 KiB")


def loose(hands, moves, **rules):
    steps = [{"seat": int(move[0]), "move": move[2:]} for move in moves]
    return {"rules": {"players": 2} | rules, "trump": "6H", "hands": hands, "attacker": 0, "steps": steps}


def test_a_record_may_have_forced_moves_and_be_an_array():
    moves = ["0 attack AH", "1 take", "0 pass", "0 attack 9D", "1 beat QD", "0 pass"]
    forced, bare = (loose(["9D AH 7C", "QD 8S"], kept) for kept in (moves, [move for move in moves if len(move) > 6]))
    write("games.json", json.dumps([forced, bare], indent=1))
    assert cli("replay games.json --check").out == "Checked 2 games: no faults.\n"
    assert cli("replay games.json").out == cli("replay games.json --game 2").out
    write("twice.jsonl", json.dumps(loose(["9D AH 7C", "QD 8S"], [*moves[:2], *moves[1:]])))
    refused("replay twice.jsonl --check", "step 3", code=1)


def test_a_record_in_an_apps_order_is_shown_but_fails_the_check():
    moves = ["0 attack 8C", "0 attack 8D", "1 beat JD", "1 beat 9C"]
    write("game.jsonl", json.dumps(loose(["8C 8D KS", "9C JD 7S"], moves, lead="set")))
    shown = cli("replay game.jsonl")
    assert ("Beaten off: 8C 8D 9C JD." in shown.out, "put into the order" in shown.err) == (True, True)
    refused("replay game.jsonl --check", "step 3", "engine's order", code=1)


def test_a_position_needs_only_what_a_player_remembers():
    line = "analyze --rules duel --hand '7т Тп' --trump ч --samples 400 --json"
    known = cli(f"{line} --known 1=8к").json
    assert (known["exact"], known["moves"][0]["move"], len(known["assumptions"])) == (True, "attack AS", 1)
    sampled = cli(f"{line} --counts 2,1").json
    assert (sampled["exact"], "less sure" in sampled["assumptions"][0]) == (False, True)
    # Only one of the 9 trumps, among the 34 other cards, beats the ace.
    assert list(sampled["moves"][0]["score"].values()) == pytest.approx([25 / 34] * 3)
    refused(f"{line} --stock 3", "lies face up")
    refused("analyze --hand Кт --trump 6H", "king or the ace")
    refused("analyze --rules duel --hand '8S 9D' --trump 6H --table '7S 7D'", "--set lead=set")


def test_the_ranks_above_ten_may_be_numbers():
    numbered = GAME.replace("Q", "12").replace("K", "13")
    assert transcribed(numbered, "") == transcribed(GAME, "")


def test_a_first_leader_who_has_no_seat_is_refused_with_its_line():
    write("game.txt", "rules: teams\ntrump: QH\nhand: 6D 7H 8H 9D 9S KH\n7:6C")
    refused("replay game.txt", "game.txt, line 4", "from 0 to 3, not 7")


def test_a_card_that_is_known_twice_in_ones_own_hand_is_refused():
    with pytest.raises(InputError, match="7S"):
        durak_sim.make_view(hand="7S 8S", trump="6H", known={0: "7S 7S"})


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs a named pipe")
def test_an_error_in_what_comes_through_a_pipe_names_the_pipe():
    os.mkfifo("piped")
    threading.Thread(target=write, args=("piped", "trump: QH\nhand: 6X")).start()
    refused("replay piped", "error: piped, line 2")


def test_a_loose_record_is_put_in_order_from_the_bout_at_which_it_starts():
    """After a take the opening is over, so two cards may be played in its first bout."""
    moves = [(0, "attack 7C"), (0, "attack 7D"), (1, "beat 8C"), (1, "beat 8D")]
    hands = [["7C", "7D", "AS"], ["8C", "8D", "KS"]]
    deck = [rank + suit for rank in "AKQJT9876" for suit in "CDSH"]
    record = {
        "rules": {"preset": "duel", "opening": "first-bout", "opening_limit": 1},
        "trump": "6H",
        "hands": hands,
        "stock": [card for card in deck if card not in hands[0] + hands[1]],
        "attacker": 0,
        "takes_in_row": 1,
        "steps": [{"seat": seat, "move": move} for seat, move in moves],
    }
    steps = cli("replay --json", write("loose.jsonl", json.dumps(record))).json["steps"]
    assert [step["move"] for step in steps[:4]] == ["attack 7C", "beat 8C", "attack 7D", "beat 8D"]
