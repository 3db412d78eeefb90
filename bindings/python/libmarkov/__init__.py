"""Markov chains and hidden Markov models on SIMD CPUs and OpenCL devices."""

from ._chain import Chain, LongRun, Step
from ._data import Data
from ._distribution import Distribution
from ._engine import Device, Engine, default_engine, devices
from ._errors import (
    CancelledError,
    ConvergenceWarning,
    DeviceError,
    FileError,
    FormatError,
    ImpossibleError,
    InternalError,
    InvalidArgumentError,
    MarkovError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._fit import Candidate, Fit, fit
from ._forecast import Forecast, ModelForecast, Residuals
from ._library import lib as _lib
from ._markov_engine import MarkovEngine
from ._model import Model
from ._posterior import (
    BestPaths,
    EmissionGradient,
    SampledPaths,
    StandardErrors,
    TransitionCounts,
)
from ._progress import Progress
from ._report import Report
from ._results import Decoding, Posterior, Sample, Score
from ._stream import Stream

__version__: str = _lib.markov_version().decode()

__all__ = [
    "BestPaths",
    "CancelledError",
    "Candidate",
    "Chain",
    "ConvergenceWarning",
    "Data",
    "Decoding",
    "Device",
    "DeviceError",
    "Distribution",
    "EmissionGradient",
    "Engine",
    "FileError",
    "Fit",
    "Forecast",
    "FormatError",
    "ImpossibleError",
    "InternalError",
    "InvalidArgumentError",
    "LongRun",
    "MarkovEngine",
    "MarkovError",
    "Model",
    "ModelForecast",
    "OutOfMemoryError",
    "Posterior",
    "Progress",
    "Report",
    "Residuals",
    "Sample",
    "SampledPaths",
    "Score",
    "StandardErrors",
    "Step",
    "Stream",
    "TransitionCounts",
    "UnsupportedError",
    "default_engine",
    "devices",
    "fit",
]
