"""Transcripts of cards that were laid together."""

from conftest import cli, refused, write

HEADING = "rules: {}\ntrump: 6♥\nhand: 7♦ K♦ Q♠ K♥ 8♣ 9♣\n"


def transcript(rules, *bouts):
    return write("game.txt", HEADING.format(rules) + "\n".join(bouts))


def moves(game):
    return [step["move"] for step in game["steps"] if step["move"] != "pass"]


def test_a_lead_in_brackets_is_laid_before_any_card_is_beaten():
    game = cli("replay --json", transcript("online", "(J♦/K♦ J♠/Q♠) K♠/K♥ + 6♣ 6♦ 6♠")).json
    assert moves(game) == ["attack JD", "attack JS", "beat KD", "beat QS", "attack KS", "beat KH"]
    assert (game["rules"], "unfaced" in game) == ({"players": 2, "opening_limit": 5, "lead": "set"}, False)


def test_a_position_between_cards_that_were_thrown_in_together_is_not_judged():
    def choices(bout):
        return cli("coach --samples 50 --json", transcript("duel", f"{bout} + 6♣ 6♦ 6♠")).json["decisions"]

    assert (choices("J♦/K♦ J♠/Q♠ K♠/K♥"), choices("J♦/K♦ (J♠/Q♠ K♠/K♥)")) == (3, 2)


def test_what_cannot_be_modelled_is_named():
    for rules, bout, words in (
        ("duel", "(J♦/K♦ J♠/Q♠)", "needs lead=set"),
        ("online", "(J♦/K♦ K♠/K♥)", "their ranks differ"),
        ("online", "(J♦/K♦ J♠/Q♠", "not closed"),
        ("online", "J♦/K♦) J♠/Q♠", "come in pairs"),
        ("transfer", "8♣ >8♦ >8♠", "two cards at once"),
        ("transfer", "8♣ (>8♦ >8♠)", "is not modelled"),
    ):
        refused(f"replay {transcript(rules, bout)}", "line 4", words)
