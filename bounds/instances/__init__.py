"""What the built-in claims are tried on. Each is a frozen record of arrays and numbers, so it can be stored."""

from bounds.instances.latent import Approximation, Exploration, Learning, Logs, Play
from bounds.instances.lemmas import Cell, Draws, KnownStates, ModelPair, Packing, Visits
from bounds.instances.observed import CoinFlips, CoverRun, HardFamily, KwikRun, RmaxRun, Stream

__all__ = [
    "Approximation",
    "Cell",
    "CoinFlips",
    "CoverRun",
    "Draws",
    "Exploration",
    "HardFamily",
    "KnownStates",
    "KwikRun",
    "Learning",
    "Logs",
    "ModelPair",
    "Packing",
    "Play",
    "RmaxRun",
    "Stream",
    "Visits",
]
