"""A false conjecture: that the simulation lemma needs only the square root of the horizon."""

import sympy

import bounds
import cmdp

H, epsilon = sympy.symbols("H epsilon", positive=True)


@bounds.claim(
    "my.simulation",
    at_most=sympy.sqrt(H) * epsilon / 4,
    assuming=[epsilon <= 2],
    within=(0, 1),
    over=bounds.strategies.nearby_mdps(same_rewards=True),
    symbols=lambda pair: {H: pair.horizon, epsilon: pair.distance},
    cases=[
        bounds.Case(
            "a leak",
            bounds.instances.ModelPair(
                first=cmdp.MDP([[[1, 0]], [[0, 1]]], rewards=[[1], [0]], initial=[1, 0]),
                second=cmdp.MDP([[[0.99, 0.01]], [[0, 1]]], rewards=[[1], [0]], initial=[1, 0]),
                policy=[[0, 0]] * 9,
            ),
        )
    ],
)
def value_gap(pair):
    return abs(cmdp.evaluate(pair.first, pair.policy) - cmdp.evaluate(pair.second, pair.policy))
