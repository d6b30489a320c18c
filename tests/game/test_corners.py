"""The corners of the rules, where Durak programs tend to go wrong. Hearts are trumps."""

from games import Table


def test_piling_on_stops_at_the_size_of_the_defenders_hand():
    table = Table("8C 8D 8S KS", "9C TD").play("0 attack 8C", "1 take", "0 attack 8D")
    assert table.hand(1) == "8C 8D 9C TD"
    assert table.choice == (0, ["attack 8S", "attack KS"])


def test_a_partner_throws_in_after_the_attackers_last_card():
    table = Table("9C", "TC QD AS", "9D KS", "7C 7D", teams=True).play("0 attack 9C", "1 beat TC")
    assert table.choice == (2, ["attack 9D", "pass"])


def test_the_round_ends_when_the_last_card_is_taken():
    result = Table("KD", "7C 8S").play("0 attack KD").result
    assert result == {"ending": "decided", "places": [0, 1], "fools": [1], "bouts": 1}


def test_the_attacker_draws_the_last_card_of_the_stock():
    table = Table("7C 9S", "8C TD", stock="6H", hand=2).play("0 attack 7C", "1 beat 8C")
    assert (table.hand(0), table.hand(1)) == ("6H 9S", "TD")


def test_two_hands_that_empty_in_one_bout_draw():
    result = Table("JD", "QD").play("0 attack JD", "1 beat QD").result
    assert (result["ending"], result["places"], result["fools"]) == ("draw", [0, 0], [])


def test_without_draws_the_last_defender_is_the_fool():
    result = Table("JD", "QD", draws=False).play("0 attack JD", "1 beat QD").result
    assert (result["ending"], result["places"], result["fools"]) == ("decided", [0, 1], [1])


def test_only_a_higher_trump_beats_a_trump():
    assert Table("TH 7C", "9H JH AC").play("0 attack TH").choice == (1, ["beat JH", "take"])


def test_a_transferred_card_leaves_the_hand():
    table = Table("8S QC KC", "8D 9C", transfer=True).play("0 attack 8S", "1 transfer 8D")
    assert table.hand(1) == "9C"
    assert table.hand(0) == "8D 8S QC KC"


def test_nothing_is_transferred_to_a_hand_that_has_just_emptied():
    assert Table("8S", "8D 9S", transfer=True).play("0 attack 8S").choice == (1, ["beat 9S", "take"])


def test_a_trump_of_the_led_rank_is_both_a_beat_and_a_transfer():
    table = Table("8S QC KC", "8H 9C", transfer=True).play("0 attack 8S")
    assert table.choice == (1, ["beat 8H", "transfer 8H", "take"])


def test_only_neighbours_throw_in():
    hands = ("8S AC", "9S TC JD", "KC KS", "8D KD")
    assert Table(*hands).play("0 attack 8S", "1 beat 9S").choice == (3, ["attack 8D", "pass"])
    assert Table(*hands, throwers="neighbours").play("0 attack 8S", "1 beat 9S").game.bout == 1


def test_a_hand_above_its_size_draws_nothing():
    table = Table("7C 9S TS JS", "8C QD", stock="AC AD 6H", hand=2).play("0 attack 7C", "1 beat 8C")
    assert (table.hand(0), table.hand(1)) == ("9S TS JS", "QD AC")


def test_three_players_who_pass_the_same_cards_round_reach_a_stalemate():
    table = Table("7C JS", "QS KS", "8D AS")
    for _ in range(100):
        seat, moves = table.choice
        table.play(f"{seat} {moves[0]}")
    assert table.result == {"ending": "stalemate", "places": [2, 2, 2], "fools": [], "bouts": 100}


def test_the_defender_draws_last():
    table = Table("7C", "8C", "7D", stock="AC AD 6H", hand=1, attack_limit=1).play("0 attack 7C", "1 beat 8C")
    assert [table.hand(seat) for seat in range(3)] == ["AC", "AD", "7D"]


def test_a_partner_stands_in_for_one_who_is_out():
    hands = ("7C 7D", "", "KC KD", "8C 9D")
    assert Table(*hands, teams=True).play("0 attack 7C", "3 beat 8C", "0 pass").view.defender == 2
    assert Table(*hands, teams=True, stand_in=False).play("0 attack 7C", "3 beat 8C", "0 pass").view.defender == 0


def test_the_opening_limit_ends_with_the_first_discard():
    everything = "6C 6D 6S 7C 7D 7S 8C 8D 8S 9C 9D 9S TC TD TS JC JD JS QC QD QS KC KD KS"
    table = Table(everything, "AC AD AS 7H 8H 9H TH JH QH KH AH", stock="6H", opening_limit=2)
    assert table.view.room == 2
    assert table.play("0 attack 6C", "1 beat AC", "0 pass").view.room == 6
