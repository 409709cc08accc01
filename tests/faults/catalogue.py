"""Realistic slips that the quick profile must catch, and harmless rewrites that it must let pass."""

from tests.faults.trial import Change

PLANNING, LOSS = "modi.corollary14", "hallak.lemma1.exploitation.explicit"
RMAX, COVER, LINEAR = "modi.lemma5.explicit", "modi.theorem4.explicit", "modi.theorem10.explicit"
COUNT, ACCURACY = "modi.theorem9.count.explicit", "modi.theorem9.accuracy.explicit"
CLUSTER, CLASSIFY = "hallak.lemma1.accuracy.explicit", "hallak.lemma1.classification.explicit"
REGRET, PAIRWISE = "hallak.theorem1.explicit", "hallak.lemma1.classification.pairwise"
ONE_NORM = (  # The edit that tests |Qc|_1 in place of |Qc|_2.
    "return math.sqrt(self.squares[action, state]) <= self.alpha",
    """norm = 0.0
        for weight in self.weights[action, :, state]:
            norm += abs(weight)
        return norm <= self.alpha""",
)


def edits(area, file, claim, *rows):
    return [Change(area, name, (claim,) if claim else (), edit=(file, old, new)) for name, old, new in rows]


def wrong(role, name, claim, part):
    return Change(role.replace("_", " "), name, (claim,), use=f"{role}=tests/faults/wrong_parts.py:{part}")


def copy(role, part, *claims):
    return Change(role.replace("_", " "), "in plain Python", claims, use=f"{role}=examples/python_parts.py:{part}")


FAULTS = [
    wrong("planner", "transposed transitions", PLANNING, "plan_transposed"),
    wrong("planner", "a horizon one too long", PLANNING, "plan_a_step_too_far"),
    wrong("planner", "the steps in reverse", LOSS, "plan_in_reverse"),
    wrong("smooth_learner", "10% more samples, and so mistakes", COVER, "ATenthMoreSamples"),
    wrong("smooth_learner", "the state for the next state", COVER, "StateForNextState"),
    wrong("linear_learner", "every action in turn, for ever", LINEAR, "NeverLearns"),
    wrong("linear_learner", "the context is ignored", LINEAR, "OneContextForAll"),
    wrong("regressor", "a stale Q", COUNT, "NeverShrinks"),
    wrong("regressor", "the outcome off by one", ACCURACY, "OutcomeOffByOne"),
    wrong("clusterer", "only the first action's counts", CLUSTER, "cluster_on_the_first_action"),
    wrong("classifier", "transposed counts", CLASSIFY, "classify_transposed"),
    wrong("classifier", "twice the errors, within the bound", CLASSIFY, "classify_with_a_lean"),
    wrong("explorer", "never the last action", REGRET, "explore_without_the_last_action"),
    wrong("exploiter", "always the first model", REGRET, "exploit_the_first_model"),
    *edits(
        "statement",
        "bounds/papers/modi2018/lemmas/lemma12.py",
        "modi.lemma12",
        ("a lost factor of 2", "(H - 1) * row_error / 4", "(H - 1) * row_error / 8"),
        ("H for H - 1, which is still true", "(H - 1) * row_error / 4", "H * row_error / 4"),
    ),
    *edits(
        "statement",
        "bounds/papers/hallak2015/lemma3.py",
        "hallak.lemma3.explicit",
        ("a sum one term short", "(t, 1, steps)", "(t, 0, steps - 1)"),
    ),
    *edits(
        "statistics",
        "bounds/engine/stats/sequential.py",
        None,
        ("refuting at the level for holding", "trials, REFUTE_LEVEL) > self", "trials, HOLD_LEVEL) > self"),
    ),
    *edits(
        "statistics",
        "bounds/engine/stats/intervals.py",
        None,
        ("Clopper-Pearson off by one", "betainccinv(events + 1,", "betainccinv(events + 1e-9,"),
    ),
    *edits(
        "statistics",
        "bounds/engine/stats/two_sample.py",
        None,
        ("no correction for the cuts", "len(cuts) * np.asarray(", "np.asarray("),
    ),
    *edits(
        "packing",
        "cmdp/observed/hard_instance.py",
        "modi.claim8",
        ("a lost factor of 2 in the slope", "distances[:, None, None] / 2", "distances[:, None, None]"),
        ("the decoy as good as the best", "advantages[..., 0] = gap / 2", "advantages[..., 0] = gap"),
    ),
    *edits(
        "covers",
        "cmdp/observed/covers.py",
        COVER,
        ("the radius for the diameter", "math.sqrt(dimension) / (2 * radius)", "math.sqrt(dimension) / radius"),
        ("cells numbered by the sum of their places", "ball = ball * self.per_axis + cell", "ball = ball + cell"),
    ),
    *edits(
        "Rmax",
        "cmdp/observed/_loop/pooled.py",
        COVER,
        ("Algorithm 2's line 7 as printed", "action] >= self.n_samples", "action] < self.n_samples"),
    ),
    *edits(
        "Rmax",
        "cmdp/observed/learners.py",
        COVER,
        ("a lost factor of 2 in m", "math.ceil(128 * confidence", "math.ceil(64 * confidence"),
    ),
    *edits(
        "Rmax",
        "cmdp/observed/_loop/rmax.py",
        RMAX,
        ("no optimism", "where(known, reward, 1.0)", "where(known, reward, 0.0)"),
        ("a stale count of known states", "n_known != self.planned_for[region]", "not self.planned_for[region]"),
    ),
    *edits(
        "KWIK",
        "cmdp/observed/_loop/kwik.py",
        COUNT,
        ("Algorithm 3's 1-norm as printed", *ONE_NORM),
        ("a lost square root", "math.sqrt(self.squares[action, state])", "self.squares[action, state]"),
    ),
    *edits(
        "KWIK",
        "cmdp/observed/_loop/kwik.py",
        ACCURACY,
        ("a wrong projection", "(total - 1) / count", "(total - 1) / (count + 1)"),
    ),
    *edits(
        "pooling",
        "cmdp/latent/counts.py",
        CLUSTER,
        ("an episode replaces its cluster's counts", "pooled[label] += episode", "pooled[label] = episode"),
    ),
    *edits(
        "classifier",
        "cmdp/latent/classify.py",
        PAIRWISE,
        ("the pairwise test off centre", "visits * (model + models) / 2", "visits * model"),
    ),
    *edits(
        "sampler",
        "cmdp/_jit/walks.py",
        CLUSTER,
        ("one draw for the action and the next state", "draws[episode, step - horizon]", "draws[episode, step + 1]"),
    ),
    *edits(
        "sampler",
        "cmdp/_jit/aliases.py",
        CLUSTER,
        ("a column and its alias swapped", "(place & fraction) < (column", "(place & fraction) > (column"),
    ),
    *edits(
        "planner",
        "cmdp/_jit/induction.py",
        PLANNING,
        (
            "an off-by-one in the last step",
            "is_last = step == len(policy) - 1",
            "is_last = step >= len(policy) - 2",
        ),
    ),
    *edits(
        "CECE",
        "cmdp/latent/cece.py",
        "hallak.corollary1.batches",
        (
            "it forgets the episodes that it plays",
            "counts[n_seen] = transition_counts(episode.states, episode.actions, n_states, n_actions)",
            "counts[n_seen] = 0",
        ),
    ),
    *edits(
        "clusterer",
        "cmdp/latent/cluster.py",
        "hallak.lemma1.reassignment",
        ("reassign does nothing", "[used[classify_nearest(episode, models[used])] for episode in counts]", "labels"),
    ),
    *edits(
        "planner",
        "cmdp/planning.py",
        PLANNING,
        ("ties within 1e-6", "TIE_TOLERANCE = 1e-12", "TIE_TOLERANCE = 1e-6"),
    ),
    *edits(
        "Rmax",
        "cmdp/observed/_loop/rmax.py",
        RMAX,
        ("it plans with a discount of 0.99", "discount=1.0,", "discount=0.99,"),
    ),
    *edits("KWIK", "cmdp/observed/_loop/kwik.py", LINEAR, ("rows are not projected", "        project(chances)\n", "")),
]

HARMLESS = [
    copy("planner", "plan"),
    copy("smooth_learner", "CoverRmax"),
    copy("linear_learner", "KwikRmax"),
    copy("regressor", "Kwik"),
    copy("clusterer", "cluster"),
    copy("classifier", "classify"),
    copy("explorer", "explore"),
    copy("exploiter", "exploit"),
    Change(
        "planner",
        "sums in reverse order",
        (PLANNING, LOSS, "modi.lemma12", "hallak.lemma3", RMAX),
        edit=(
            "cmdp/_jit/rows.py",
            "range(n_states):\n                    total = total + load(self.chances, block",
            "range(n_states - 1, -1, -1):\n                    total = total + load(self.chances, block",
        ),
    ),
    Change(
        "sampler",
        "draws in another order",
        ("hallak.lemma2", CLUSTER, CLASSIFY, PAIRWISE),
        edit=(
            "cmdp/_jit/walks.py",
            "rng.random((len(states[batch]), n_draws))",
            "rng.random((n_draws, len(states[batch]))).T.copy()",
        ),
    ),
]

# Chosen by a language model that had read `cmdp` and none of the cases.
BLIND = [
    Change(
        "planner",
        "first context's start for all",
        ("modi.corollary14", "hallak.lemma1.exploitation.explicit", "hallak.theorem1.explicit", "hallak.linear_regret"),
        edit=(
            "cmdp/_jit/induction.py",
            "contexts.initial[context]",
            "contexts.initial[0]",
        ),
    ),
    Change(
        "evaluator",
        "future not weighted by action chance",
        ("modi.lemma12",),
        edit=(
            "cmdp/_jit/induction.py",
            "total += weights[step, state, action] * (rewards[state, action] + later)",
            "total += weights[step, state, action] * rewards[state, action] + later",
        ),
    ),
    Change(
        "samplers",
        "action and next state share a draw",
        ("hallak.lemma1.accuracy.explicit",),
        edit=(
            "cmdp/_jit/walks.py",
            "policy.pick(step, state, draws[episode, step - horizon])",
            "policy.pick(step, state, draws[episode, step + 1])",
        ),
    ),
    Change(
        "Modi learners",
        "cover ignores the cell's diagonal",
        ("modi.theorem4.explicit",),
        edit=(
            "cmdp/observed/covers.py",
            "math.ceil(math.sqrt(dimension) / (2 * radius) * (1 - 1e-12))",
            "math.ceil(1 / (2 * radius) * (1 - 1e-12))",
        ),
    ),
    Change(
        "Modi learners",
        "a ball's first plan kept for ever",
        ("modi.lemma5.explicit",),
        edit=(
            "cmdp/observed/_loop/rmax.py",
            "if n_known > 0 and n_known != self.planned_for[region]:",
            "if n_known > 0 and self.planned_for[region] == 0:",
        ),
    ),
    Change(
        "Modi learners",
        "KWIK test lacks the square root",
        ("modi.theorem9.count.explicit",),
        edit=("cmdp/observed/_loop/kwik.py", "math.sqrt(self.squares[action, state])", "self.squares[action, state]"),
    ),
    Change(
        "optimistic learner",
        "log determinant not accumulated",
        ("modi.theorem10.optimistic",),
        edit=(
            "cmdp/observed/_loop/optimistic.py",
            "self.beta_squared[state, action] += math.log1p(spread) / 4",
            "self.beta_squared[state, action] = math.log1p(spread) / 4",
        ),
    ),
    Change(
        "CECE",
        "rewards averaged without the model",
        ("hallak.lemma1.exploitation.explicit",),
        edit=(
            "cmdp/latent/exploit.py",
            "plan(MDP(model, np.vecdot(model, rewards)), horizon)",
            "plan(MDP(model, np.mean(rewards, axis=-1)), horizon)",
        ),
    ),
    Change(
        "CECE",
        "likelihood ignores repeats",
        ("hallak.lemma1.accuracy.explicit", "hallak.lemma1.classification", "hallak.linear_regret"),
        edit=(
            "cmdp/latent/counts.py",
            "return np.log(np.maximum(seen.chances, TINY)) @ seen.counts",
            "return np.log(np.maximum(seen.chances, TINY)).sum(axis=1)",
        ),
    ),
    Change(
        "CECE",
        "exploration one step short",
        ("hallak.theorem1.explicit",),
        edit=(
            "cmdp/latent/explore.py",
            "still_to_explore = max(n_steps - len(actions), 0)",
            "still_to_explore = max(n_steps - len(states), 0)",
        ),
    ),
]
