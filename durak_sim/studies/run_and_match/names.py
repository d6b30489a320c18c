"""The names under which the entrants and the seats of a line-up are shown."""

from durak_sim.common.wording import joined
from durak_sim.game.seats import by_teams, team_number
from durak_sim.scheduler.job import Job
from durak_sim.stats.totals import Totals, strategy_group

FIRST_ATTACKER = "first attacker"
FIRST_DEFENDER = "first defender"

# Maps each name that is shown to its group: the prefix of its tallies' names, such as "strategy0" or "seat2".
Groups = dict[str, str]


def entrant_names(job: Job) -> list[str]:
    """The name of each entrant. Entrants that share a name also get their numbers."""
    typed_names = [entrant.name for entrant in job.entrants]
    names = []
    for number, name in enumerate(typed_names, 1):
        if typed_names.count(name) > 1:
            name = f"{name} #{number}"
        names.append(name)
    return names


def names_by_position(job: Job) -> list[str]:
    """The name of the entrant at each position of the line-up."""
    names = entrant_names(job)
    return [names[entrant] for entrant in job.line_ups[0]]


def strategy_groups(totals: Totals) -> Groups:
    """The rows of the table of players. An entrant has a row for each team it is on, or for each starting score."""
    job = totals.job
    splits_entrants = bool(job.member_groups) and totals.counts(job.member_groups[0])
    if not splits_entrants:
        return {name: strategy_group(entrant) for entrant, name in enumerate(entrant_names(job))}
    groups: Groups = {}
    for position in range(job.rules.players):
        name = _name_at(job, position)
        group = job.group_at(position)
        if name in groups and groups[name] != group:
            name = f"{name} #2"
        groups[name] = group
    return groups


def _name_at(job: Job, position: int) -> str:
    """The name of a position's entrant, with its partners or starting points if it has several rows."""
    names = names_by_position(job)
    name = names[position]
    if job.group_at(position) not in job.member_groups:
        return name
    if not job.has_teams:
        return f"{name} on {job.points[position]}"
    team = by_teams(names)[team_number(position)]
    partners = [member for member in dict.fromkeys(team) if member != name]
    return f"{name} beside {joined(partners)}" if partners else name


def seat_groups(players: int) -> Groups:
    """The rows of the seats, clockwise from the first attacker."""
    return {_seat_name(steps): f"seat{steps}" for steps in range(players)}


def _seat_name(steps: int) -> str:
    if steps == 0:
        return FIRST_ATTACKER
    if steps == 1:
        return FIRST_DEFENDER
    return f"{steps} to the left"
