"""A job as the engine reads it."""

from durak_sim.common.values import MAX_PLAYERS
from durak_sim.engine.tally_layout import GROUP_SIZE, MOST_GROUPS
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState
from durak_sim.native.calls import call_strategy
from durak_sim.native.jit import inline
from durak_sim.native.structs import Fixed, Row, Scalar, Struct, reader

# How a call of the engine ended.
DONE = -1
STOPPED = -2
FAILED = -3

MOST_FORESEEN = 16  # of the reference's moves that a review remembers from its last playout
MOST_SCORES_MET = 96  # in one match


class EngineJob(Struct):
    """What to play, where to count it, and how far one game has got. Each game in play has a copy."""

    card_stream = Scalar()
    noise_stream = Scalar()
    matches = Fixed()
    why = Fixed()
    per_game = Fixed()
    by_orders = Fixed()  # whether the fast driver counts it as `orders.py` does
    games_per_deal = Fixed()
    entrants = Fixed()
    length_step = Fixed()
    outcome_bins = Fixed()
    side_bins = Fixed()  # for a team's totals; 0 if the line-up has no two teams
    pairs_totals = Fixed()  # whether the two teams' totals are counted together
    splits_entrants = Fixed()  # whether some seats of an entrant are also counted apart
    rivals = Fixed()  # how many of a line-up's first positions have their side's points added up
    score_bins = Fixed()  # for the points that a player has gained, in the scores of a match

    # Where each part of the tally starts. The sums are the first.
    sums = Fixed()
    squares = Fixed()
    cross = Fixed()
    lengths = Fixed()
    outcomes = Fixed()
    habits = Fixed()
    faults = Fixed()
    own_moves = Fixed()
    wins = Fixed()
    leaks = Fixed()
    changes = Fixed()
    side_totals = Fixed()
    side_deals = Fixed()
    rival_points = Fixed()
    match_scores = Fixed()

    played = Scalar()  # how many games come before the one at hand, in this call of the engine
    rounds = Scalar()  # of that game, which are over
    first_attacker = Scalar()
    stage = Scalar()  # in the pausable driver
    last = Scalar()  # there too: the game before which to stop
    bad_move = Scalar()

    # In a review: the addresses of the reference, whether it is playing, its score from here, and the costs so far.
    reference = Scalar()
    reference_parameters = Scalar()
    taken_over = Scalar()
    expected = Scalar()
    gap = Scalar()
    better = Scalar()  # the reference's move at the decision at hand
    cost = Scalar()  # of the move that is made there
    comparing = Scalar()  # it only counts how often the two differ
    foreseen = Row(MOST_FORESEEN)  # the reference's first moves in the last playout
    foreseen_count = Scalar()
    followed = Scalar()  # how many of those the player has come to since

    dealt_trumps = Row(MAX_PLAYERS)
    start_points = Row(MAX_PLAYERS)  # in the order of the line-up
    score_path = Row(MOST_SCORES_MET)  # of this match so far. Each has a point more, so `score_bins` bounds them
    scores_met = Scalar()
    this_deal = Row(GROUP_SIZE * MOST_GROUPS)  # the sums over the games of the deal so far


class Seating(Struct):
    """One order of the entrants round the table."""

    strategy = Row(MAX_PLAYERS)  # addresses of code; 0 for a seat that is played from Python
    parameters = Row(MAX_PLAYERS)  # addresses of values
    entrant = Row(MAX_PLAYERS)
    member = Row(MAX_PLAYERS)  # the group of a seat that is also counted apart from its entrant's others; else 0
    seat_at = Row(MAX_PLAYERS)  # for each position of the line-up
    rotation = Scalar()


job_in = reader(EngineJob)
seating_in = reader(Seating)


@inline
def decide(game: GameState, seating: Seating) -> Move:
    seat = game.seat
    return call_strategy(seating.strategy[seat], seating.parameters[seat], game, game.legal, seating.entrant[seat])


@inline
def fail(job: EngineJob, move: Move) -> int:
    job.bad_move = move
    return FAILED
