"""Which games of an unfinished league can be rated together."""

from collections.abc import Collection, Mapping

from durak_sim.scheduler.ledger import Block, Ledger

Pairing = tuple[int, int]  # the indexes of two entrants in the field


def _played_both_ways(ledgers: Mapping[Pairing, Ledger]) -> dict[Pairing, Ledger]:
    return {(first, second): ledger for (first, second), ledger in ledgers.items() if (second, first) in ledgers}


def entrants_of(pairings: Collection[Pairing]) -> set[int]:
    entrants: set[int] = set()
    for pairing in pairings:
        entrants.update(pairing)
    return entrants


def _linked_to_the_first(pairings: list[Pairing]) -> set[int]:
    """The entrants of the first pairing, and all to whom a chain of pairings leads from them."""
    linked = set(pairings[0])
    while True:
        touching = [pairing for pairing in pairings if not linked.isdisjoint(pairing)]
        reached = entrants_of(touching)
        if reached == linked:
            return linked
        linked = reached


def _deals_in_common(ledgers: Collection[Ledger]) -> int:
    """The highest number of deals at which every ledger has the end of a block."""
    stops_of_each = []
    for ledger in ledgers:
        stops_of_each.append({block.stop for block in ledger.blocks})
    return max(set.intersection(*stops_of_each))


def linked_ledgers(begun: Mapping[Pairing, Ledger], has_mirrors: bool) -> dict[Pairing, Ledger]:
    """The ledgers of the pairings that a chain of shared entrants links to the first pairing.

    With mirrors, the pairing (a, b) counts only if (b, a) has begun too.
    """
    if has_mirrors:
        begun = _played_both_ways(begun)
    if not begun:
        return {}
    linked = _linked_to_the_first(list(begun))
    return {pairing: ledger for pairing, ledger in begun.items() if linked.issuperset(pairing)}


def blocks_in_common(ledgers: Mapping[Pairing, Ledger]) -> dict[Pairing, list[Block]]:
    """Each pairing's blocks, as far as all pairings have played."""
    deals = _deals_in_common(ledgers.values())
    blocks = {}
    for pairing, ledger in ledgers.items():
        blocks[pairing] = [block for block in ledger.blocks if block.stop <= deals]
    return blocks
