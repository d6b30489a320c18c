"""The ways in which people spell a number, and what each can mean.

In the usual reading a dot marks decimals and a comma thousands. In the continental reading it is the other way round.
"""

import math
import re
from decimal import Decimal
from numbers import Integral, Real

from durak_sim.common.files import WrittenFloat

LONGEST_SPELLING = 100  # characters. Longer text is not taken for a number

_SCALED = re.compile(r"(?P<number>[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?(?P<scale>[kmbg]?)")  # 1.5, 1e6, 2k
_GROUPED = re.compile(r"[1-9]\d{0,2}([, \u00a0\u202f]\d{3})+")  # 1,000,000 and 1 000 000
_DOTTED = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")  # 1.000 and 1.000.000
_COMMA_DECIMAL = re.compile(r"[+-]?\d+,\d+")  # 0,5
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}


def spelling_of(value: object) -> object:
    """The text of a float that was read from a file. Any other value is returned as it is."""
    return value.text if isinstance(value, WrittenFloat) else value


def has_grouped_thousands(text: str) -> bool:
    return bool(_GROUPED.fullmatch(text))


def _usual_reading_of_text(spelling: str) -> Decimal | None:
    text = spelling.strip().lower()
    text = text.replace("_", "").replace("−", "-")
    if has_grouped_thousands(text):
        digits = re.sub(r"\D", "", text)
        return Decimal(digits)
    if _DOTTED.fullmatch(text) and text.count(".") > 1:  # several dots cannot mark decimals
        return Decimal(text.replace(".", ""))
    if scaled := _SCALED.fullmatch(text):
        return Decimal(scaled["number"]) * _SCALES[scaled["scale"]]
    return None


def usual_reading(value: object) -> Decimal | None:
    """The exact value of a number or of its spelling. It is None for anything else, a bool and infinity included."""
    if isinstance(value, bool):
        return None
    if isinstance(value, Integral):
        return Decimal(int(value))
    if isinstance(value, Real):
        return Decimal(float(value)) if math.isfinite(value) else None
    if isinstance(value, str) and len(value) <= LONGEST_SPELLING:
        return _usual_reading_of_text(value)
    return None


def continental_reading(value: object) -> Decimal | None:
    """The value of a spelling such as 1.250 or 1,25 in the continental reading. It is None for all others."""
    spelling = spelling_of(value)
    if not isinstance(spelling, str):
        return None
    text = spelling.strip()
    if len(text) > LONGEST_SPELLING:
        return None
    if _DOTTED.fullmatch(text) and text.count(".") == 1:
        return Decimal(text.replace(".", ""))
    if _COMMA_DECIMAL.fullmatch(text):
        return Decimal(text.replace(",", "."))
    return None
