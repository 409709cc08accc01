"""Hypothesis strategies for models, and for instances that meet the built-in claims' hypotheses by construction."""

from bounds.strategies.lemmas import cells, draws, known_states, nearby_mdps, packings, visits
from bounds.strategies.models import distributions, mdps, policies

__all__ = ["cells", "distributions", "draws", "known_states", "mdps", "nearby_mdps", "packings", "policies", "visits"]
