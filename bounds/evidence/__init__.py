"""Statistics alone: intervals, sequential tests, the error budget and verdicts. Nothing here knows of MDPs."""
