"""Markov chains and hidden Markov models on SIMD CPUs and OpenCL devices."""

from . import plot
from ._chain import Chain
from ._chain_results import (
    Absorption,
    Balance,
    Convergence,
    EstimateReport,
    Hitting,
    MixingTime,
    Solution,
    Spectrum,
    Stationary,
    Step,
    Structure,
    Visits,
)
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
from ._executor import Executor, Items
from ._fit import Candidate, Fit, fit
from ._forecast import Forecast, ModelForecast, Residuals
from ._hybrid import HybridFit, fit_hybrid
from ._library import lib as _lib
from ._markov_engine import MarkovEngine
from ._model import Model
from ._network import InputGradient, MeanLoss, Network, Prediction, Training
from ._norm import (
    Normalised,
    NormGradients,
    batch_norm,
    batch_norm_backward,
    layer_norm,
    layer_norm_backward,
)
from ._pagerank import pagerank
from ._particle_models import LinearGaussian, ParticleBatch, ParticleModel, StochasticVolatility
from ._particles import Filtered, particle_filter
from ._posterior import (
    BestPaths,
    EmissionGradient,
    SampledPaths,
    TransitionCounts,
)
from ._progress import STOP, Progress
from ._report import Report
from ._results import Decoding, Posterior, Score
from ._sampling import Sample
from ._standard_errors import StandardErrors
from ._stream import Stream
from ._training import TrainBatch

__version__: str = _lib.markov_version().decode()

__all__ = [
    "STOP",
    "Absorption",
    "Balance",
    "BestPaths",
    "CancelledError",
    "Candidate",
    "Chain",
    "Convergence",
    "ConvergenceWarning",
    "Data",
    "Decoding",
    "Device",
    "DeviceError",
    "Distribution",
    "EmissionGradient",
    "Engine",
    "EstimateReport",
    "Executor",
    "FileError",
    "Filtered",
    "Fit",
    "Forecast",
    "FormatError",
    "Hitting",
    "HybridFit",
    "ImpossibleError",
    "InputGradient",
    "InternalError",
    "InvalidArgumentError",
    "Items",
    "LinearGaussian",
    "MarkovEngine",
    "MarkovError",
    "MeanLoss",
    "MixingTime",
    "Model",
    "ModelForecast",
    "Network",
    "NormGradients",
    "Normalised",
    "OutOfMemoryError",
    "ParticleBatch",
    "ParticleModel",
    "Posterior",
    "Prediction",
    "Progress",
    "Report",
    "Residuals",
    "Sample",
    "SampledPaths",
    "Score",
    "Solution",
    "Spectrum",
    "StandardErrors",
    "Stationary",
    "Step",
    "StochasticVolatility",
    "Stream",
    "Structure",
    "TrainBatch",
    "Training",
    "TransitionCounts",
    "UnsupportedError",
    "Visits",
    "batch_norm",
    "batch_norm_backward",
    "default_engine",
    "devices",
    "fit",
    "fit_hybrid",
    "layer_norm",
    "layer_norm_backward",
    "pagerank",
    "particle_filter",
    "plot",
]
