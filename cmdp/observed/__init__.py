"""Observed contexts: Modi, Jiang, Singh and Tewari (2018)."""
