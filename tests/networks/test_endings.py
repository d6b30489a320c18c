"""master2's network for endings: when it plays, and what it knows."""

import numpy as np
import pytest
from conftest import ROOT
from games import Table

from durak_sim.game.notation import show
from durak_sim.networks.endings import NO_ENDING, best_in_ending
from durak_sim.players.plugins.builtins import builtin_files

WEIGHTS = np.load(ROOT / "strategies" / "master2_endings.npy").astype(np.float32)
WEIGHTS.flags.writeable = False
PLAIN = [rank + suit for rank in "6789TJQKA" for suit in "CDS"]


@pytest.mark.parametrize(
    ("hands", "stock", "is_ending"),
    [
        (["7C 8D", "9C TD"], "", True),
        (["7C 8D", "9C TD"], "6H", True),
        (["7C 8D", "9C TD"], "AS 6H", False),
        (["7C 8D", "", "9C TD"], "", True),
        (["7C 8D", "JS", "9C TD"], "", False),
        ([" ".join(PLAIN[:4]), " ".join(PLAIN[4:24])], "", True),
        ([" ".join(PLAIN[:4]), " ".join(PLAIN[4:25])], "", False),
    ],
)
def test_it_plays_where_two_are_left_and_both_hands_can_be_counted(hands, stock, is_ending):
    assert (best_in_ending(Table(*hands, stock=stock).view, WEIGHTS) != NO_ENDING) == is_ending


def test_other_weights_are_refused():
    with pytest.raises(ValueError, match="not for endings"):
        best_in_ending(Table("7C 8D", "9C TD").view, WEIGHTS[:-64])


def test_only_the_order_of_the_ranks_matters():
    def choice(ranks):
        mine, theirs = ("{0}C {0}D {1}S {2}H {3}C".format(*ranks), "{1}C {2}D {3}S {1}H {2}S".format(*ranks))
        rank, suit = show(best_in_ending(Table(mine, theirs).view, WEIGHTS))
        return ranks.index(rank), suit

    assert choice("789T") == choice("7TQA") == choice("JQKA")


def test_its_weights_are_part_of_master2s_identity():
    files = builtin_files("master2")
    assert [file.name for file in files] == ["master2.py", "master2.npy", "master2_endings.npy"]
    assert sum(file.stat().st_size for file in files) < 3_000_000
