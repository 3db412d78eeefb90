"""What both parts share: the two libraries on one device, with the same threads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import libmarkov
import torch
from comparison.peers.torch import Place
from comparison.workloads import CORES, Precision


class Sides:
    def __init__(self, device: str, precision: Precision) -> None:
        torch.set_num_threads(CORES)
        self.engine = libmarkov.Engine(device, precision=precision, threads=CORES)
        self.place = Place(precision, device)

    def awaited(self, start: Callable[[], Any]) -> Callable[[], Any]:
        """PyTorch's work, as a function that returns when the device has finished it."""
        return self.place.entry("", start).run
