"""A module for each question, named after its command. A study of several modules has a package."""

PACKAGES = {
    "run": "run_and_match",
    "match": "run_and_match",
    "ablate": "ablate",
    "analyze": "analyze",
    "coach": "coach",
    "compare": "compare",
    "discover": "discover",
    "review": "review",
    "sweep": "sweep",
    "tournament": "tournament",
    "tune": "tune",
}


def module_of(kind: str) -> str:
    """The name of the module that has this kind of study."""
    if kind in PACKAGES:
        return f"{__name__}.{PACKAGES[kind]}.{kind}"
    return f"{__name__}.{kind}"
