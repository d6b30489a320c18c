"""All that touches the insides of numba or LLVM."""
