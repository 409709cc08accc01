"""The compiled fast path of `cmdp.observed`. What it computes is stated in `../textbook.py` and `../optimistic.py`.

    episodes, stream                  the two loops: a learner in a CMDP, and a regressor on its own
    orders, true_model, scoring       which context comes next, what happens in it, and the exact account
    rmax, pooled, kwik                Algorithms 1, 2 and 3
    optimistic                        our optimistic learner for linear CMDPs
    python_learner, python_regressor  the same roles, filled by calls to a user's Python
    records                           what passes between them

Each is a named tuple of arrays with `jit_methods`, made by a `new_` function. No loop allocates, so results are
written into arrays that the tuples own, and copying is spelled out as a loop. Where a method takes a state
called `first`, it works on the block of states from there on, in the lanes of `cmdp/_jit/lanes.py`.
"""
