"""The experiments of Hallak, Di Castro and Mannor (2015), Section 4."""

from bounds.experiments.output import render
from bounds.experiments.run import reproduce

__all__ = ["render", "reproduce"]
