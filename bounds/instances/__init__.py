"""What the built-in claims are tried on. Each is a frozen record of arrays and numbers, so it can be stored."""

from bounds.instances.lemmas import Cell, Draws, KnownStates, ModelPair, Packing, Visits

__all__ = ["Cell", "Draws", "KnownStates", "ModelPair", "Packing", "Visits"]
