"""What the built-in claims are tried on. Each is a frozen record of arrays and numbers, so it can be stored."""

from bounds.papers.common.model_pairs import ModelPair
from bounds.papers.hallak2015.paper import (
    Approximation,
    Draws,
    Exploration,
    HiddenContexts,
    Learning,
    Logs,
    MiniBatches,
    Partition,
    Play,
    Visits,
)
from bounds.papers.modi2018.paper import (
    Cell,
    CoinFlips,
    CoverRun,
    HardFamily,
    KnownStates,
    KwikRun,
    Packing,
    RmaxRun,
    Stream,
)

__all__ = [
    "Approximation",
    "Cell",
    "CoinFlips",
    "CoverRun",
    "Draws",
    "Exploration",
    "HardFamily",
    "HiddenContexts",
    "KnownStates",
    "KwikRun",
    "Learning",
    "Logs",
    "MiniBatches",
    "ModelPair",
    "Packing",
    "Partition",
    "Play",
    "RmaxRun",
    "Stream",
    "Visits",
]
