"""All that the rest of the product takes from Hallak et al. (2015): its claims, roles, records and guide."""

from bounds.core.claims.paper import Paper
from bounds.papers.common.model_pairs import ModelPair
from bounds.papers.common.roles import ROLES as COMMON_ROLES
from bounds.papers.hallak2015 import corollary1, corollary1_batches, lemma2, lemma3, linear_regret, theorem1
from bounds.papers.hallak2015.corollary1 import Learning, learnings
from bounds.papers.hallak2015.corollary1_batches import MiniBatches, mini_batches
from bounds.papers.hallak2015.guide import GUIDE
from bounds.papers.hallak2015.lemma1 import (
    accuracy,
    classification_explicit,
    classification_pairwise,
    classification_printed,
    confidence,
    exploitation,
    reassignment,
)
from bounds.papers.hallak2015.lemma1.accuracy import logs
from bounds.papers.hallak2015.lemma1.classification_explicit import covering_explorations
from bounds.papers.hallak2015.lemma1.classification_pairwise import separated_explorations
from bounds.papers.hallak2015.lemma1.exploitation import Approximation, approximations
from bounds.papers.hallak2015.lemma1.explorations import Exploration
from bounds.papers.hallak2015.lemma1.logs import Logs
from bounds.papers.hallak2015.lemma1.reassignment import Partition, partitions
from bounds.papers.hallak2015.lemma2 import Draws, Visits, draws, visits
from bounds.papers.hallak2015.linear_regret import HiddenContexts, hidden_contexts, repeated_contexts
from bounds.papers.hallak2015.roles import ROLES
from bounds.papers.hallak2015.theorem1 import Play, plays, short_plays

__all__ = [
    "PAPER",
    "Approximation",
    "Draws",
    "Exploration",
    "HiddenContexts",
    "Learning",
    "Logs",
    "MiniBatches",
    "Partition",
    "Play",
    "Visits",
    "approximations",
    "covering_explorations",
    "draws",
    "hidden_contexts",
    "learnings",
    "logs",
    "mini_batches",
    "partitions",
    "plays",
    "repeated_contexts",
    "separated_explorations",
    "short_plays",
    "visits",
]

PAPER = Paper(
    claims=[
        *accuracy.CLAIMS,
        *confidence.CLAIMS,
        *reassignment.CLAIMS,
        *classification_printed.CLAIMS,
        *classification_explicit.CLAIMS,
        *classification_pairwise.CLAIMS,
        *exploitation.CLAIMS,
        *lemma2.CLAIMS,
        *lemma3.CLAIMS,
        *theorem1.CLAIMS,
        *corollary1.CLAIMS,
        *corollary1_batches.CLAIMS,
        *linear_regret.CLAIMS,
    ],
    roles=COMMON_ROLES | ROLES,
    guide=GUIDE,
    records=[
        ModelPair,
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
    ],
)
