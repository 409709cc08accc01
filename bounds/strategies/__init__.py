"""Hypothesis strategies for models, and for instances that meet the built-in claims' hypotheses by construction."""

from bounds.strategies.latent import (
    approximations,
    covering_explorations,
    learnings,
    logs,
    plays,
    separated_explorations,
    short_plays,
)
from bounds.strategies.lemmas import cells, draws, known_states, nearby_mdps, packings, visits
from bounds.strategies.models import distributions, mdps, policies, units
from bounds.strategies.observed import (
    coin_flips,
    cover_runs,
    hard_families,
    kwik_runs,
    rmax_runs,
    scalar_streams,
    streams,
)

__all__ = [
    "approximations",
    "cells",
    "coin_flips",
    "cover_runs",
    "covering_explorations",
    "distributions",
    "draws",
    "hard_families",
    "known_states",
    "kwik_runs",
    "learnings",
    "logs",
    "mdps",
    "nearby_mdps",
    "packings",
    "plays",
    "policies",
    "rmax_runs",
    "scalar_streams",
    "separated_explorations",
    "short_plays",
    "streams",
    "units",
    "visits",
]
