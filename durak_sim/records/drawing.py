"""Drawing a frame, which is one position of a game, as terminal lines from the view of the seat to move."""

from collections.abc import Callable

from durak_sim.common.wording import plural
from durak_sim.game.notation import face
from durak_sim.game.seats import team_number
from durak_sim.records.frames import Frame
from durak_sim.records.scoreboard import score_in_words


def _seat_by_number(seat: int) -> str:
    return f"Seat {seat}"


def table_in_lines(frame: Frame, you: bool = False, who: Callable[[int], str] = _seat_by_number) -> list[str]:
    """The lines that show a frame. With `you` the seat to move is called "you". `who` names the other seats."""
    players = len(frame["counts"])
    lines = [_status_line(frame)]
    for steps in range(1, players):
        other = (frame["seat"] + steps) % players
        lines.append(f"{who(other)}: {_facts_about(frame, other, you)}")
    lines.append(f"Table: {_table_text(frame)}")
    lines.append(_hand_line(frame, you))
    return lines


def _status_line(frame: Frame) -> str:
    trump = frame["trump"]
    if trump.startswith("?"):  # only its suit is known
        trump = face(trump).removeprefix("?")
    line = f"Trump: {trump}. Stock: {frame['stock']}."
    if frame["bout"]:
        line = f"Bout {frame['bout']}. {line}"
    if frame["points"]:
        score = score_in_words(frame["points"], frame["teams"], frame["seat"])
        line += f" Match: {score}."
    return line


def _facts_about(frame: Frame, other: int, you: bool) -> str:
    """What the seat to move knows about the seat `other`."""
    facts = [plural(frame["counts"][other], "card")]
    if role := frame["roles"][other]:
        facts.append("takes" if other == frame["taker"] else role)
    if frame["teams"] and team_number(other) == team_number(frame["seat"]):
        partner = "your partner" if you else "its partner"
        facts.append(partner)
    if frame["points"]:
        facts.append(plural(frame["points"][other], "penalty point"))
    text = ", ".join(facts)
    if known := frame["known"][other]:
        text += f"; known to hold {known}"
    return text


def _table_text(frame: Frame) -> str:
    pairs = []
    for pair in frame["table"]:
        cards = [card for card in pair if card]
        pairs.append("/".join(cards))
    return "  ".join(pairs) if pairs else "empty"


def _hand_line(frame: Frame, you: bool) -> str:
    """The hand of the seat to move, with the trumps last."""
    seat = frame["seat"]
    trump_suit = frame["trump"][-1]
    cards = frame["hands"][seat].split()
    cards.sort(key=lambda card: card.endswith(trump_suit))
    holder = "Your hand" if you else f"Seat {seat} to {frame['task']}, with"
    line = f"{holder}: {' '.join(cards)}"
    if frame["points"]:
        line += f" ({plural(frame['points'][seat], 'penalty point')})"
    return line
