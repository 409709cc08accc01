"""The experiments of Hallak, Di Castro and Mannor (2015), Section 4."""

from bounds.experiments.output import write
from bounds.experiments.run import reproduce
from bounds.experiments.stored import read

__all__ = ["read", "reproduce", "write"]
