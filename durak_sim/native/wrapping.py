"""Integer arithmetic in users' code that wraps as NumPy's does.

numba promises LLVM that no sum or product overflows, and that no shift is by the width or more. LLVM builds on both.
"""

from typing import Any

from llvmlite import ir

SHIFTS = ("shl", "lshr", "ashr")


def _limit_shift(shift: Any) -> None:
    """A shift by the width or more gives 0, or to the right the sign."""
    value, amount = shift.operands
    builder = ir.IRBuilder()
    builder.position_before(shift)
    most = amount.type(amount.type.width - 1)
    fits = builder.icmp_unsigned("<=", amount, most)
    kept = value if shift.opname == "ashr" else builder.select(fits, value, value.type(0))
    shift.operands = kept, builder.select(fits, amount, most)


def let_integers_wrap(module: Any) -> None:
    """Changes a module that has not been turned into text yet."""
    for step in [step for function in module.functions for block in function.blocks for step in block.instructions]:
        if "nsw" in step.flags:
            step.flags.remove("nsw")
        if step.opname in SHIFTS and isinstance(step.type, ir.IntType):
            _limit_shift(step)
