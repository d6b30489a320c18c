"""The versions of the software, as a manifest records them."""

import platform
from functools import cache
from importlib.metadata import version

from durak_sim.common.json_data import Json
from durak_sim.common.version import __version__
from durak_sim.native.cache import package_digest

LIBRARIES = ("numba", "numpy", "scipy", "pandas", "pyarrow", "matplotlib", "cmaes")


@cache
def current_versions() -> Json:
    versions = {"durak-sim": __version__, "engine": package_digest(), "python": platform.python_version()}
    for library in LIBRARIES:
        versions[library] = version(library)
    return versions


def _build(versions: Json) -> tuple[str, list[str]]:
    """The hash of durak-sim's source, and the series of Python, such as 3.12."""
    return versions["engine"], versions["python"].split(".")[:2]


def is_current_build(versions: Json) -> bool:
    """Whether these are the versions of this very durak-sim on this series of Python."""
    return _build(versions) == _build(current_versions())
