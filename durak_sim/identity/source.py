"""What a manifest says of a player's code, and how two such descriptions differ."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from durak_sim.files import digest

BUILT_IN, INSTALLED, FILE, PYTHON = "built-in", "installed", "file", "python"
PROGRAM, PLAYBOOK = "program", "playbook"


@dataclass(frozen=True)
class Source:
    origin: str
    hash: str = ""  # of the files' contents, so moving them changes nothing
    main: str = ""
    files: dict[str, str] = field(default_factory=dict)  # the hash of each, by its name in a run folder
    variable: str = ""  # its name in its file, which for one made by a function is not that of its def
    fingerprint: str = ""
    late: list[str] = field(default_factory=list)  # the files that a bot reads only as it plays, if at all

    @classmethod
    def of(
        cls,
        origin: str,
        files: Mapping[str, bytes],
        main: str = "",
        variable: str = "",
        fingerprint: str = "",
        late: Collection[str] = (),
        command: str = "",
    ) -> "Source":
        hashes = {name: digest(content) for name, content in files.items()}
        together = digest(" ".join([hashes.get(main, ""), *sorted(hashes.values())]).encode())
        together = digest(f"{command} {together}".encode(errors="replace")) if command else together
        return cls(origin, together, main, hashes, variable, fingerprint, list(late))

    @property
    def folder(self) -> str:
        """The folder in which a run folder keeps these files."""
        return f"sources/{self.hash[:16]}"

    @property
    def essential_files(self) -> list[str]:
        """A late file that is not code may be the bot's own log, so it is left out: there, a replay decides."""
        return [name for name in self.files if name not in self.late or name.endswith(".py")]

    def _files_not_in(self, other: "Source") -> list[str]:
        return [name for name in self.essential_files if self.files[name] not in other.files.values()]

    def changed_files(self, now: "Source") -> list[str]:
        if self.files.get(self.main) != now.files.get(now.main):
            return [now.main]
        return list(dict.fromkeys([*now._files_not_in(self), *self._files_not_in(now)]))
