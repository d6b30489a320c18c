"""How the entrants of a plan differ from those that a run folder has stored."""

from pathlib import Path

from durak_sim.common.json_data import Json, as_stored, differences
from durak_sim.common.wording import joined
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.fingerprint import IN_THIS_PROCESS
from durak_sim.players.identity.source import BUILT_IN, PYTHON
from durak_sim.players.player import Player
from durak_sim.storage.legacy import stores_the_same_pieces
from durak_sim.storage.replays import CodeKey
from durak_sim.storage.sources import changed_files
from durak_sim.storage.versions import is_current_build


def _changes_of_spec(old: Entrant, new: Entrant, role: str) -> list[str]:
    """How the names and the values of two entrants differ."""
    # A manifest omits the default of a string parameter, so both entrants get the present default.
    text_defaults = {name: parameter.default for name, parameter in new.parameters.items() if parameter.kind is str}
    old_spec = as_stored({"name": old.spec, "values": text_defaults | old.values})
    new_spec = as_stored({"name": new.spec, "values": text_defaults | new.values})
    return list(differences(old_spec, new_spec, role))


class PlayerChanges:
    """Compares stored entrants with present ones, and notes what it learns of their code on the way."""

    def __init__(self, folder: Path, versions: Json) -> None:
        """`versions` are those that wrote the folder."""
        self._folder = folder
        self._versions = versions
        self.about_code: set[str] = set()  # the conflicts found so far that are about a player's code or data
        # For each player without a conflict, the changes that may be harmless. Only a replay can show if they are.
        self.left_to_replay: dict[CodeKey, list[str]] = {}
        self.files_read: list[tuple[Player, list[str]]] = []  # what each such player read in the stored run

    def compare(self, old: Entrant, new: Entrant, role: str = "") -> list[str]:
        """A phrase for each difference that keeps `new` from building on the games of `old`."""
        conflicts = []
        if old.members and len(old.members) == len(new.members):
            for old_member, new_member in zip(old.members, new.members, strict=True):
                conflicts += self.compare(old_member, new_member, role)
            return conflicts
        conflicts += _changes_of_spec(old, new, role)
        if old.base and new.base:
            conflicts += self.compare(old.base, new.base, f"{role} base")
        if old.spec != new.spec:
            return conflicts
        if change := self._compare_code(old, new):
            conflict = f"the {role} {change}"
            self.about_code.add(conflict)
            conflicts.append(conflict)
        return conflicts

    def _compare_code(self, old: Entrant, new: Entrant) -> str:
        """The end of a phrase on how the code of two entrants differs. It is empty if nothing shows that it does."""
        if BUILT_IN in (old.source.origin, new.source.origin):
            return "" if old.source.origin == new.source.origin else "is a built-in in only one of the two"
        if old.base and new.base:  # a playbook's notes and title have no say in its play
            return "" if old.lines == new.lines else f"source has changed, in {old.source.main}"
        return self._compare_files(old, new)

    def _compare_files(self, old: Entrant, new: Entrant) -> str:
        """Does the work of `_compare_code` for a player that has files of its own.

        An edited file is reported first, and then a changed fingerprint (the hash of the code and constants as loaded).
        With neither, the player is entered in `left_to_replay` and `files_read`.
        """
        stored = old.source
        player = new.player
        # Fingerprints are comparable only on the same durak-sim and series of Python. Otherwise a replay must do.
        is_same_build = is_current_build(self._versions)
        changed = changed_files(stored, player)
        text_may_differ_by_release = stored.origin == PYTHON and not is_same_build
        if text_may_differ_by_release and stores_the_same_pieces(self._folder, stored, player.pieces):
            changed = [name for name in changed if name != stored.main]
        # A file that changed during play, such as a log, is expected to differ, unless it is one that the player loads.
        edited = [name for name in changed if name not in stored.volatile or name in new.source.files]
        if edited:
            return f"source has changed, in {joined(edited)}"
        if is_same_build and stored.fingerprint != new.source.fingerprint:
            if not stored.fingerprint.startswith(IN_THIS_PROCESS):
                return "code or a constant has changed"
            changed.append("its definition")
        self.left_to_replay[new.code_key] = changed
        steady_files = [name for name in stored.files if name not in stored.volatile]
        self.files_read.append((player, steady_files))
        return ""
