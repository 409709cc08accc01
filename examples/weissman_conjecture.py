"""A false conjecture: that Weissman's bound on the L1 error of m draws does not need its factor 2^S - 2."""

import numpy as np
import sympy
from hypothesis import strategies as st

import bounds

m, epsilon = sympy.symbols("m epsilon", positive=True)


@bounds.claim(
    "my.weissman",
    failure_probability=sympy.exp(-m * epsilon**2 / 2),
    over=st.tuples(st.integers(2, 8).flatmap(bounds.strategies.distributions), st.integers(1, 200), st.floats(0.01, 2)),
    symbols=lambda instance: {m: instance[1], epsilon: instance[2]},
)
def strays(instance, rng):
    chances, draws, threshold = instance
    return np.abs(rng.multinomial(draws, chances) / draws - chances).sum() >= threshold
