"""Several small numbers in one integer."""

from durak_sim.native.jit import dual


@dual
def bit_field(packed: int, start: int, width: int) -> int:
    """The number in `width` bits of an integer, from bit `start` upwards."""
    return (packed >> start) & ((1 << width) - 1)
