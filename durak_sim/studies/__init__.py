"""The questions that can be asked, and the Python API that asks them."""
