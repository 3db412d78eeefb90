"""The peers: each module here is one, and is named after its distribution.

A module imports its library at the top, and defines `entries(workload, job) -> list[Entry]`, which
is empty where the library does not do the job. Pin the library in requirements.txt.
"""

from __future__ import annotations

import importlib
import importlib.metadata
import pkgutil
from collections.abc import Callable

from ..answers import Entry
from ..workloads import Job, Workload

Entries = Callable[[Workload, Job], list[Entry]]


def load() -> tuple[dict[str, Entries], dict[str, str]]:
    """Gives the peers that load, and for every peer its version or why it is absent."""
    present, versions = {}, {}
    for name in (module.name for module in pkgutil.iter_modules(__path__)):
        try:
            versions[name] = importlib.metadata.version(name)
            present[name] = importlib.import_module(f"{__name__}.{name}").entries
        except importlib.metadata.PackageNotFoundError:
            versions[name] = "absent"
        except Exception as error:
            versions[name] = f"absent ({type(error).__name__}: {error})"
    return present, versions
