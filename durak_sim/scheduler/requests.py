"""How a study gets its games: it asks for ledgers, and does not know whether they are played or were stored."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger, Ledgers


class Request(NamedTuple):
    label: str  # of its ledger
    job: Job
    deals: int


# Brings the ledgers up to the deals asked for, and returns them. They may hold more from an earlier run.
Ask = Callable[[Sequence[Request]], list[Ledger]]


class NotStored(Exception):
    """The ledgers lack deals that a study asks for."""


def stored_ledgers(ledgers: Ledgers, requests: Sequence[Request]) -> list[Ledger]:
    """Returns the stored ledger of each request, or raises NotStored. With `ledgers` bound, it is an Ask."""
    for request in requests:
        stored = ledgers.get(request.label, Ledger())
        if stored.deals < request.deals:
            raise NotStored
    return [ledgers[request.label] for request in requests]
