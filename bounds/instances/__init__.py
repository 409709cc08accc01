"""What the built-in claims are tried on. Each is a frozen record of arrays and numbers, so it can be stored."""

from bounds.instances.lemmas import Cell, Draws, KnownStates, ModelPair, Packing, Visits
from bounds.instances.observed import CoinFlips, CoverRun, HardFamily, KwikRun, RmaxRun, Stream

__all__ = [
    "Cell",
    "CoinFlips",
    "CoverRun",
    "Draws",
    "HardFamily",
    "KnownStates",
    "KwikRun",
    "ModelPair",
    "Packing",
    "RmaxRun",
    "Stream",
    "Visits",
]
