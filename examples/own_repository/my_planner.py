import numpy as np


def plan(transitions, rewards, horizon):
    later, policy = np.zeros(len(rewards)), []
    for _ in range(horizon):
        worth = rewards + transitions @ later
        later, policy = worth.max(axis=1), [worth.argmax(axis=1), *policy]
    return policy
