"""Transcripts: games as one player writes them down, with a heading and a line for each bout."""

from durak_sim.records.transcript.recording import transcribed
from durak_sim.records.transcript.text import YOU

__all__ = ["YOU", "transcribed"]
