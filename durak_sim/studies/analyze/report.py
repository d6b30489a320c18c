"""What `analyze` tells."""

from dataclasses import dataclass

import pandas as pd

from durak_sim.studies.result import Result


@dataclass(repr=False, eq=False)
class AnalyzeResult(Result):
    """The result of `analyze`: `moves` for one decision, best first, or `mistakes` for a finished game."""

    exact: bool
    moves: pd.DataFrame | None
    mistakes: pd.DataFrame | None
