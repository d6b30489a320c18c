"""A frame as lines for a terminal, from the seat that is asked."""

from collections.abc import Callable

from durak_sim.common.wording import plural
from durak_sim.game.notation import face
from durak_sim.records.frames import Frame
from durak_sim.records.matches import score_in_words


def table_in_lines(frame: Frame, you: bool = False, who: Callable[[int], str] = "Seat {}".format) -> list[str]:
    seat = frame["seat"]
    players = len(frame["counts"])
    own = "your" if you else "its"
    trump = face(frame["trump"])[-1] if frame["trump"][0] == "?" else frame["trump"]  # only its suit may be known
    lines = [f"Bout {frame['bout']}. Trump: {trump}. Stock: {frame['stock']}."]
    if frame["points"]:
        lines[0] += f" Penalty points: {score_in_words(frame['points'], frame['teams'], seat)}."
    for other in ((seat + steps) % players for steps in range(1, players)):
        is_partner = frame["teams"] and other % 2 == seat % 2
        facts = [plural(frame["counts"][other], "card"), frame["roles"][other], f"{own} partner" if is_partner else ""]
        known = f"; known to hold {frame['known'][other]}" if frame["known"][other] else ""
        lines.append(f"{who(other)}: {', '.join(filter(None, facts))}{known}")
    table = "  ".join("/".join(filter(None, pair)) for pair in frame["table"])
    hand = " ".join(sorted(frame["hands"][seat].split(), key=lambda card: card[1] == frame["trump"][1]))
    holder = "Your hand" if you else f"Seat {seat} to {frame['task']}, with"
    return [*lines, f"Table: {table or 'empty'}", f"{holder}: {hand}"]
