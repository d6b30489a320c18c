"""A program's command: as the user types it, and as the system is asked to start it."""

import os
import shlex
import shutil
from typing import NamedTuple

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.shell import split_command


class Command(NamedTuple):
    arguments: tuple[str, ...]
    folder: str  # in which it runs


class TypedCommand(NamedTuple):
    spec: str  # all of it, with cmd: in front and with uniform quotes
    start_in: str | None  # the folder, if it has the form cd FOLDER && COMMAND
    arguments: tuple[str, ...]  # of the program itself


def read_command(text: str) -> TypedCommand:
    """Reads what follows `cmd:` in a spec."""
    try:
        arguments = split_command(text)
    except ValueError as error:
        cause = str(error).lower()
        raise InputError(f"cannot split the command {quoted(text)} into words: {cause}.") from None
    spec = f"cmd:{shlex.join(arguments)}"
    match arguments:
        case []:
            raise InputError('cmd: needs a command after it, such as "cmd:node bot.js".')
        case ["cd", folder, "&&", executable, *others]:
            return TypedCommand(spec, folder, (executable, *others))
        case ["cd", *_]:
            raise InputError('a program with a folder of its own is written "cmd:cd FOLDER && COMMAND".')
        case _:
            return TypedCommand(spec, None, tuple(arguments))


def _executable(name: str, folder: str) -> str:
    """The file to start. Windows would look for it in our folder and not in its own, and would miss a .cmd file."""
    if os.path.dirname(name):
        path = os.path.join(folder, name)
        with_its_ending = shutil.which(path)
        return with_its_ending if with_its_ending else path
    if os.name != "nt":
        return name
    if in_the_folder := shutil.which(name, path=folder):
        return os.path.abspath(in_the_folder)
    if on_the_path := shutil.which(name):
        return os.path.abspath(on_the_path)
    return name


def arguments_to_start(command: Command) -> list[str]:
    """The arguments for the system, with each ~ expanded and the executable looked up."""
    name, *others = [os.path.expanduser(argument) for argument in command.arguments]
    return [_executable(name, command.folder), *others]
