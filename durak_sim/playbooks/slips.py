"""The errors for a line that is refused."""

from durak_sim.common.errors import InputError
from durak_sim.playbooks.lines import Expression, Line


class Unreadable(InputError):
    """A text that cannot be read. `way_out` is a hint, which is left out if a corrected line can be offered."""

    def __init__(self, cause: str, way_out: str) -> None:
        super().__init__(f"{cause} {way_out}")
        self.cause = cause


class Misplaced(InputError):
    """A word or a sign stands where the grammar allows none."""


class Misread(InputError):
    """A line that would not do what it seems to say, with the line that was probably `meant`."""

    def __init__(self, cause: str, meant: Line | Expression) -> None:
        super().__init__(f"{cause} Did you mean: {meant}")
        self.meant = meant


def cause_beside_an_offer(error: InputError) -> str:
    """The part of the error's message that goes before "Did you mean: ..."."""
    if isinstance(error, Unreadable):
        return error.cause
    if isinstance(error, Misplaced):
        return "it cannot be read as it is."
    return str(error)
