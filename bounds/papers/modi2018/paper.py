"""All that the rest of the product takes from Modi et al. (2018): its claims, roles, records and guide."""

from bounds.core.claims.paper import Paper
from bounds.papers.common.model_pairs import ModelPair
from bounds.papers.common.roles import ROLES as COMMON_ROLES
from bounds.papers.modi2018.guide import GUIDE
from bounds.papers.modi2018.kwik import theorem9_accuracy, theorem9_count, theorem10, theorem10_optimistic, theorem16
from bounds.papers.modi2018.kwik.regression import CoinFlips, Stream, streams
from bounds.papers.modi2018.kwik.theorem9_accuracy import coin_flips
from bounds.papers.modi2018.kwik.theorem10 import KwikRun, kwik_runs
from bounds.papers.modi2018.kwik.theorem10_optimistic import OptimisticRun
from bounds.papers.modi2018.kwik.theorem16 import scalar_streams
from bounds.papers.modi2018.lemmas import corollary14, lemma12, lemma13, lemma15
from bounds.papers.modi2018.lemmas.lemma13 import KnownStates, known_states
from bounds.papers.modi2018.lemmas.lemma15 import Cell, cells
from bounds.papers.modi2018.lower_bound import claim8, theorem6
from bounds.papers.modi2018.lower_bound.claim8 import Packing, packings
from bounds.papers.modi2018.lower_bound.theorem6 import HardFamily, hard_families
from bounds.papers.modi2018.rmax import lemma5, theorem4, theorem4_continuum
from bounds.papers.modi2018.rmax.lemma5 import RmaxRun, rmax_runs
from bounds.papers.modi2018.rmax.theorem4 import CoverRun, cover_runs
from bounds.papers.modi2018.rmax.theorem4_continuum import ContinuumRun
from bounds.papers.modi2018.roles import ROLES
from cmdp.observed import LinearCMDP, SmoothCMDP

PAPER = Paper(
    claims=[
        *theorem4.CLAIMS,
        *theorem4_continuum.CLAIMS,
        *lemma5.CLAIMS,
        *theorem6.CLAIMS,
        *claim8.CLAIMS,
        *theorem9_count.CLAIMS,
        *theorem9_accuracy.CLAIMS,
        *theorem10.CLAIMS,
        *theorem10_optimistic.CLAIMS,
        *lemma12.CLAIMS,
        *lemma13.CLAIMS,
        *corollary14.CLAIMS,
        *lemma15.CLAIMS,
        *theorem16.CLAIMS,
    ],
    roles=COMMON_ROLES | ROLES,
    guide=GUIDE,
    records=[
        Cell,
        CoinFlips,
        ContinuumRun,
        CoverRun,
        HardFamily,
        KnownStates,
        KwikRun,
        LinearCMDP,
        ModelPair,
        OptimisticRun,
        Packing,
        RmaxRun,
        SmoothCMDP,
        Stream,
    ],
)

# What `bounds.instances` and `bounds.strategies` take from this paper.
__all__ = [
    "PAPER",
    "Cell",
    "CoinFlips",
    "CoverRun",
    "HardFamily",
    "KnownStates",
    "KwikRun",
    "Packing",
    "RmaxRun",
    "Stream",
    "cells",
    "coin_flips",
    "cover_runs",
    "hard_families",
    "known_states",
    "kwik_runs",
    "packings",
    "rmax_runs",
    "scalar_streams",
    "streams",
]
