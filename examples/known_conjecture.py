"""A false conjecture: that a context which passes the KWIK test of Modi et al., |Qc| <= alpha, goes on passing it."""

import numpy as np
import sympy
from hypothesis import strategies as st

import bounds

alpha, before, latest = sympy.symbols("alpha before latest", nonnegative=True)


@st.composite
def histories(draw):
    contexts = bounds.strategies.distributions(draw(st.integers(1, 4)))
    return draw(st.lists(contexts, min_size=1, max_size=6)), draw(contexts), draw(st.floats(0.05, 1))


def squared_norm(updates, context):
    """|Qc|^2, where Q is the inverse of I + sum u u'."""
    inverse = np.eye(len(context), dtype=int)
    for update in updates:
        inverse = inverse - np.outer(inverse @ update, inverse @ update) / (1 + update @ inverse @ update)
    return ((inverse @ context) ** 2).sum()


def symbols(history):
    (*earlier, last), context, threshold = history
    return {alpha: threshold, before: squared_norm(earlier, context), latest: squared_norm(earlier, last)}


@bounds.claim(
    "my.known",
    at_most=alpha**2,
    assuming={"the context was known": before <= alpha**2, "the last update was not": latest > alpha**2},
    over=histories(),
    symbols=symbols,
)
def after(history):
    updates, context, _ = history
    return squared_norm(updates, context)
