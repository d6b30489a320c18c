"""A playbook is a player like any other."""

import secrets
from dataclasses import replace
from types import SimpleNamespace

import pytest
from conftest import FIRST_MOVE, cli, contents, plugin, refused, wait_for, write

import durak_sim
from durak_sim.cards import show
from durak_sim.players.compiled import compile_strategy
from durak_sim.players.interpreted import interpreter
from durak_sim.players.specs import resolve

THRIFTY = "set, throw, pile: avoid trump if stock > 0"
STUBBORN = """
@strategy
def stubborn(view, high: bool = True):
    held = view.hand if view.phase == Phase.LEAD else view.legal
    return highest_card(held) if high else lowest_card(held)
"""


def score(*specs, **options):
    return durak_sim.run(*specs, games=400, **options).to_dict()["strategies"][0]["score"]


@pytest.mark.parametrize("rules", ["teams", "classic", {"preset": "transfer", "show_trump": True}])
def test_one_line_is_thrifty(rules):
    write("t.playbook", THRIFTY)
    assert score("t.playbook", "random", rules=rules) == score("thrifty", "random", rules=rules)
    assert score("t.playbook:without_line=1", "random", rules=rules) == score("lowest", "random", rules=rules)


def test_where_the_base_chooses_a_move_that_is_gone_the_cheapest_left_is_played():
    plugin("bots/stubborn.py", STUBBORN)
    view = durak_sim.make_view("6S 9C KD AH", "7H")
    for text, card in (("lead: avoid rank == 6 or rank == A", "9C"), ("lead: avoid rank == 6", "AH")):
        path = write("bots/top.playbook", f"base: stubborn.py\n{text}")
        assert show(resolve(path).player.strategy(view, True, 0)) == card


def test_its_folder_verifies_without_the_file_and_is_not_mixed_with_another():
    path, line = write("t.playbook", THRIFTY), "compare t.playbook lowest --rules duel --out run"
    cli(line)
    write(path, THRIFTY.replace("0", "1"))
    refused(line, "holds other results")
    path.unlink()
    cli("verify run --all")
    assert THRIFTY.encode() + b"\n" in contents("run").values()


@pytest.mark.usefixtures("undrawn")
def test_only_a_base_that_is_code_needs_to_be_trusted():
    plugin("stubborn.py", STUBBORN)
    write("below.playbook", "base: stubborn.py:high=false\npile: avoid trump")
    write("top.playbook", "base: below.playbook\nlead: avoid trump")
    cli("run top.playbook lowest --games 100 --out run")
    assert "--run-stored" in cli("verify run", code=1).out
    for flags in ("--run-stored", "--with stubborn.py", "--with top.playbook"):
        cli(f"verify run {flags}")


def test_it_is_a_policy_and_a_reference():
    write("t.playbook", THRIFTY)
    for line in ("analyze --hand '6S 7S' --trump KH --samples 100 --policy {}", "review lowest --by {} --games 50"):
        ours, theirs = (cli(line.format(spec), "--json").json for spec in ("t.playbook", "thrifty"))
        assert (ours.get("moves") or ours["gap"]) == (theirs.get("moves") or theirs["gap"])


@pytest.mark.slow
def test_it_plays_on_a_cluster_and_beside_a_bot_in_a_host():
    pytest.importorskip("distributed")
    write("t.playbook", THRIFTY)
    write("first.py", "from durak_sim import Bot\nclass First(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    line = "tournament t.playbook lowest first.py --games 40 --json"
    assert cli(f"{line} --threads 1").out == cli(f"{line} --cluster local").out == cli(f"{line} --threads 2").out


def test_the_starter_is_read_aloud_and_beats_lowest():
    assert "strategies/mine.playbook" in cli("new mine --kind playbook").out
    assert "1. Don't pile on trumps." in cli("strategies strategies/mine.playbook").out
    assert all(score("strategies/mine.playbook", "lowest", rules=rules)["low"] > 0.5 for rules in ("teams", "duel"))


def test_the_list_of_strategies_has_the_playbooks_of_their_folder():
    write("strategies/good.playbook", "pile: avoid trump")
    write("strategies/slip.playbook", "pile: avoid trumpp")
    good, slip = cli("strategies --json").json["strategies"][-2:]
    assert (good["name"], good["summary"]) == ("strategies/good.playbook", "1 line on top of lowest.")
    assert "line 1" in slip["error"]


def test_reading_a_playbook_aloud_runs_nothing():
    write("strategies/gift.playbook", f"base: ../code.py\n{THRIFTY}")
    write("code.py", "open('ran', 'w')")
    assert "../code.py chooses" in cli("strategies strategies/gift.playbook").out
    assert "1 line on top of ../code.py" in cli("strategies").out
    assert "ran" not in contents(".")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("base", "rules"),
    [("taker:until_stock=9", "teams"), ("inner.playbook:without_line=1", {"preset": "transfer", "show_trump": True})],
)
def test_a_playbook_plays_alike_before_and_after_it_is_compiled(base, rules):
    write("inner.playbook", "base: random\npile: avoid plain\nattack: prefer cheap")
    lines = "lead: prefer highest plain\ndefend: avoid lowest (trump or single)\nthrow: avoid trump if stock > 2"
    player = resolve(write("own.playbook", f"base: {base}\n{lines}")).player
    player._first_code, player._own_code = replace(interpreter(), template=str), None
    interpreted = durak_sim.run("own.playbook", "lowest", rules=rules, games=400).to_dict()
    player._own_code = compile_strategy(player.strategy)
    assert durak_sim.run("own.playbook", "lowest", rules=rules, games=400).to_dict() == interpreted


@pytest.mark.slow
@pytest.mark.parametrize("base", ["lowest", "first.py"])
def test_a_long_job_changes_over_to_compiled_code(monkeypatch, base):
    plugin("first.py", FIRST_MOVE)
    monkeypatch.setattr("durak_sim.players.playbook.COMPILING_SECONDS", 0)
    player = resolve(
        write("own.playbook", f"base: {base}\nthrow: avoid trump if my_cards < {secrets.randbelow(9000) + 99}")
    ).player
    assert player.compiled.address == interpreter().address
    first = durak_sim.run("own.playbook", "lowest", games=20_000).to_dict()
    wait_for(lambda: player.compiled.address != interpreter().address, SimpleNamespace(poll=lambda: None))
    assert durak_sim.run("own.playbook", "lowest", games=20_000).to_dict() == first
