"""One library's side of the chain contests."""

from __future__ import annotations

import importlib
from typing import Any

from comparison import ours
from comparison.contestant import Outcome, Side
from comparison.workloads import Array

from .jobs import Job, error


class ChainSide(Side):
    def __init__(self, library: str, jobs: list[Job], matrices: dict[str, Any], device: str):
        super().__init__(library, device)
        self._jobs = {job.name: job for job in jobs if library in (ours.NAME, job.peer)}
        self._matrices = matrices

    @property
    def _module(self) -> Any:
        return importlib.import_module(f"{__package__}.sides.{self.library}")

    def prepare(self, _seconds: float) -> None:
        if prepare := getattr(self._module, "prepare", None):
            prepare(list(self._jobs.values()), self._device)

    def reference(self, matrix: str) -> Array:
        """The answer of a sparse step's job in float64."""
        answer: Array = self._module.reference(self._matrices[matrix], self._device)
        return answer

    def check(self, name: str, expected: Array | None) -> list[Outcome]:
        self._entries = []
        if name not in self._jobs:
            return []
        job = self._jobs[name]
        matrix = self._matrices[job.matrix]
        return self._check_all(
            self._module.entries(job, matrix, self._device),
            lambda entry, result: error(job, matrix, entry.answer(result), expected),
            job.tolerance(self.library == ours.NAME),
        )
