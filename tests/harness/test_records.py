"""Records are shared between cases, caches and workers, so none can be changed; and arrays never decide equality."""

import dataclasses
import pkgutil
from importlib import import_module

import numpy as np

import cmdp

MODULES = [
    import_module(module.name)
    for package in map(import_module, ("cmdp", "bounds.statements", "bounds.evidence"))
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
]
RECORDS = {
    kind
    for module in MODULES
    for kind in vars(module).values()
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and kind.__module__ == module.__name__
}


def test_no_record_can_be_changed():
    assert len(RECORDS) > 10
    assert [kind for kind in RECORDS if not kind.__dataclass_params__.frozen] == []


def test_a_record_that_holds_an_array_is_equal_only_to_itself():
    types = {kind: [str(field.type) for field in dataclasses.fields(kind)] for kind in RECORDS}
    holders = [kind for kind in RECORDS if any(each.startswith("numpy.") for each in types[kind])]
    assert len(holders) > 5
    assert [kind for kind in holders if kind.__eq__ is not object.__eq__] == []


def test_a_models_arrays_are_read_only_copies():
    rewards = np.zeros((2, 1))
    mdp = cmdp.MDP(np.full((2, 1, 2), 0.5), rewards)
    rewards[0] = 1
    assert not mdp.rewards.any()
    assert [name for name, array in vars(mdp).items() if array.flags.writeable] == []
