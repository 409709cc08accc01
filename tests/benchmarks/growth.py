"""How time and memory grow with one size at a time. Run it as `python tests/benchmarks/growth.py`; it prints a table.

Time is the least CPU time of a few calls, on one thread. Memory is the peak that one call allocates. Every call gets a
new model, so the forms that are derived from one are counted in both.
"""

import time
import tracemalloc

import numpy as np
import sympy
from threadpoolctl import threadpool_limits

import bounds
import cmdp
from cmdp import latent, observed

ROUNDS = 3


def sampling(rng, episodes, states):
    model = cmdp.random_cmdp(1, states, 4, rng)
    policy = cmdp.random_policy(model[0], 100, rng)
    return lambda: cmdp.sample_episodes(model[0], policy, episodes, rng)


def planning(rng, states):
    model = cmdp.random_cmdp(1, states, 4, rng)
    return lambda: cmdp.plan(model[0], 100)


def batch(rng, contexts):
    model = cmdp.random_cmdp(contexts, 5, 2, rng)
    return lambda: cmdp.plan(model, 5)


def clustering(rng, episodes, states, contexts):
    model = cmdp.random_cmdp(contexts, states, 2, rng)
    played = [cmdp.sample_episodes(mdp, cmdp.uniform_policy(mdp, 2000), episodes // contexts, rng) for mdp in model]
    counts = np.concatenate([latent.transition_counts(each.states, each.actions, states, 2) for each in played])
    return lambda: latent.cluster_spectrally(counts, contexts, rng)


def playing(rng, episodes, states, contexts):
    points = np.linspace(0, 1, contexts)[:, None]
    world = observed.SmoothCMDP(points, cmdp.random_cmdp(contexts, states, 2, rng))
    cover = observed.cover_points(points, 0.1 / contexts)  # a ball for each

    def play():
        learner = observed.rmax_on_cover(cover, 100, states, 2, 5)
        observed.play(learner, world, rng, epsilon=0.1, max_episodes=episodes, certify=False)

    return play


def verifying(rng, trials):
    mdp = cmdp.random_mdp(5, 2, rng)
    policy, cases = cmdp.uniform_policy(mdp, 5), [bounds.Case("five states", mdp, trials=trials)]

    @bounds.claim("my.mean", at_most=sympy.Rational(1, 10), failure_probability=0.1, within=(0, 1), cases=cases)
    def error(mdp, rng):
        return abs(cmdp.sample_episodes(mdp, policy, 100, rng).rewards.mean() - cmdp.evaluate(mdp, policy))

    def verify():
        assert bounds.verify(error, workers=1)["my.mean"].cases[0].trials == trials

    return verify


WORK = [
    ("`sample_episodes`", sampling, {"episodes": 10_000, "states": 100}),
    ("`plan`, one MDP", planning, {"states": 100}),
    ("`plan`, a CMDP", batch, {"contexts": 10_000}),
    ("`cluster_spectrally`", clustering, {"episodes": 100, "states": 30, "contexts": 2}),
    ("`observed.play`", playing, {"episodes": 20_000, "states": 5, "contexts": 10}),
    ("`bounds.verify`", verifying, {"trials": 200}),
]


def measure(prepare, sizes):
    """(milliseconds, megabytes)"""
    call, times = prepare(np.random.default_rng(0), **sizes), []
    for _ in range(ROUNDS + 1):  # the first may compile
        started = time.process_time()
        call()
        times.append(time.process_time() - started)
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1000 * min(times), peak / 1e6


def main():
    print("| call | size | from | ms | at 10 times | MB | at 10 times |\n|---|---|---|---|---|---|---|")
    for name, prepare, sizes in WORK:
        taken, held = measure(prepare, sizes)
        for size, value in sizes.items():
            longer, more = measure(prepare, sizes | {size: 10 * value})
            growth = f"{taken:.1f} | {longer / taken:.1f}x | {held:.2f} | {more / held:.1f}x"
            print(f"| {name} | {size} | {value:,} | {growth} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
