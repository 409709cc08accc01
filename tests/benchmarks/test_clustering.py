"""Experiment 1 of Hallak et al. (2015). Each side is handed its input ready: counts, or dense empirical matrices."""

from functools import cache

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import cmdp
from cmdp import latent

N_CONTEXTS, N_STATES, N_ACTIONS, N_EPISODES, HORIZON = 5, 100, 2, 100, 2000


@cache
def experiment():
    rng = np.random.default_rng(0)
    model = cmdp.random_cmdp(N_CONTEXTS, N_STATES, N_ACTIONS, rng)
    policy = cmdp.uniform_policy(model[0], HORIZON)
    played = [cmdp.sample_episodes(mdp, policy, N_EPISODES // N_CONTEXTS, rng) for mdp in model]
    counts = np.concatenate([latent.transition_counts(e.states, e.actions, N_STATES, N_ACTIONS) for e in played])
    order = rng.permutation(N_EPISODES)
    return counts[order], order // (N_EPISODES // N_CONTEXTS)


def ours(counts):
    return lambda: latent.cluster_spectrally(counts, N_CONTEXTS, np.random.default_rng(1))


def scikit_learn(counts):
    points = (counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)).reshape(N_EPISODES, -1)
    return lambda: KMeans(N_CONTEXTS, n_init=10, random_state=1).fit(points).labels_


@pytest.mark.benchmark(group="clustering")
@pytest.mark.parametrize("prepare", [ours, scikit_learn])
def test_clustering(benchmark, prepare):
    counts, contexts = experiment()
    our_score = adjusted_rand_score(contexts, ours(counts)())
    score = benchmark.extra_info["adjusted_rand_index"] = adjusted_rand_score(contexts, benchmark(prepare(counts)))
    assert our_score >= max(score, 0.95)
