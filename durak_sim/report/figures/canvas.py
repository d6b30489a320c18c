"""matplotlib, kept apart from the user's settings for it: a report looks the same everywhere, and needs no display."""

import io
import os
import sys
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any

try:
    import_module("matplotlib")
except ValueError:
    # It refuses to start if MPLBACKEND names what is not installed, as in a command started from a notebook.
    _backend = os.environ.pop("MPLBACKEND")
    for name in [name for name in sys.modules if name.startswith("matplotlib.")]:
        del sys.modules[name]
    try:
        import_module("matplotlib")
    finally:
        os.environ["MPLBACKEND"] = _backend

from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

__all__ = [
    "Axes",
    "Figure",
    "FuncFormatter",
    "MaxNLocator",
    "Patch",
    "Plot",
    "png",
    "to_rgb",
    "usual_style",
    "writable",
]

QUICK_COMPRESSION = {"compress_level": 3}  # the usual level takes twice as long, for a file that is a third smaller


def usual_style() -> AbstractContextManager[None]:
    return style.context("default")


def writable(text: str) -> str:
    """The text without the letters that the font lacks, which would be drawn as boxes."""
    if text.isascii():
        return text
    letters = font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap()
    return "".join(letter for letter in text if letter.isspace() or ord(letter) in letters)


class Plot(Figure):
    """Ticks are made while a figure is drawn, so the style is needed then too."""

    def draw(self, renderer: Any) -> None:
        with usual_style():
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        """A notebook shows a bare Figure as text until pyplot has been used."""
        return png(self)


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    with usual_style():
        figure.savefig(buffer, format="png", backend="agg", metadata={"Software": None}, pil_kwargs=QUICK_COMPRESSION)
    return buffer.getvalue()
