"""Hallak, Di Castro and Mannor (2015), Contextual Markov Decision Processes: contexts that the agent cannot see.

Each result has its file, and Lemma 1 a folder. `setting` has what they share, and `experiments` the paper's Section 4.
"""
