"""A false conjecture: that the simulation lemma needs only the square root of the horizon. It is true up to H = 17."""

import sympy

import bounds
import cmdp

H, epsilon1, epsilon2 = sympy.symbols("H epsilon1 epsilon2", nonnegative=True)


@bounds.claim(
    "my.simulation",
    at_most=epsilon2 + sympy.sqrt(H) * epsilon1,
    within=(0, 1),
    over=bounds.strategies.nearby_mdps(max_horizon=64),
    symbols=lambda pair: {H: pair.horizon, epsilon1: pair.distance, epsilon2: pair.reward_distance},
)
def value_gap(pair):
    return abs(cmdp.evaluate(pair.first, pair.policy) - cmdp.evaluate(pair.second, pair.policy))
