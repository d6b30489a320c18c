"""Saying what is wrong with a TOML file, and how to mend it."""

import re
import tomllib

from durak_sim.common.errors import quoted

_CURLY_QUOTE = re.compile("[“”‘’«»]")
_NON_BREAKING_SPACE = "\u00a0"
_UNQUOTED_SETTING = re.compile(r"(?P<key>[\w-]+)\s*[=:]\s*(?P<value>\w[\w.,-]*)\s*(#.*)?")


def _as_toml_value(bare_value: str) -> str:
    if bare_value.lower() in ("true", "false"):
        return bare_value.lower()
    return f'"{bare_value}"'


def _hint(line: str) -> str:
    """Advice on the likeliest mistake in a line that cannot be parsed."""
    if _CURLY_QUOTE.search(line):
        return 'Use straight quotes: "like this".'
    if _NON_BREAKING_SPACE in line:
        return "Replace its non-breaking space with an ordinary one."
    if "\\" in line:
        return "Write paths with / or put them in 'single quotes'."
    if setting := _UNQUOTED_SETTING.fullmatch(line):
        value = _as_toml_value(setting["value"])
        return f"Write it once, as {setting['key']} = {value}."
    return 'The file must be TOML: key = "text", key = 12 or key = ["a", "b"].'


def explain_toml_error(error: tomllib.TOMLDecodeError, text: str) -> str:
    """The line at which parsing the text failed, the cause and a hint."""
    # Before Python 3.14 the error has nothing but its message, such as "Invalid value (at line 2, column 7)".
    message = str(error)
    cause, _, _ = message.partition(" (at ")
    lines = text.rstrip().split("\n")
    line_number = len(lines)
    if place := re.search(r"line (?P<number>\d+)", message):
        line_number = min(int(place["number"]), len(lines))
    line = lines[line_number - 1].strip()
    return f"line {line_number}: {cause.lower()} in {quoted(line)}. {_hint(line)}"
