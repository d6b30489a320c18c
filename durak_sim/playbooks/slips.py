"""The errors for a line that is refused."""

from durak_sim.common.errors import InputError
from durak_sim.playbooks.lines import Expression, Line


class Unreadable(InputError):
    """A text that cannot be read. Where a likely line can be offered, that takes the place of the `way_out`."""

    def __init__(self, cause: str, way_out: str) -> None:
        super().__init__(f"{cause} {way_out}")
        self.cause = cause


class Misplaced(InputError):
    """A word or a sign stands where the grammar allows none."""


class Misread(InputError):
    """A line that would do something else than it seems to say, with the line that was probably `meant`."""

    def __init__(self, cause: str, meant: Line | Expression) -> None:
        super().__init__(f"{cause} Did you mean: {meant}")
        self.meant = meant


def cause_beside_an_offer(error: InputError) -> str:
    """What is said of an error if the line that was probably meant follows."""
    if isinstance(error, Unreadable):
        return error.cause
    if isinstance(error, Misplaced):
        return "it cannot be read as it is."
    return str(error)
