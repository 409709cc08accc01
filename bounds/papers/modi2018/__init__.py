"""Modi, Jiang, Singh and Tewari (2018), Markov Decision Processes with Continuous Side Information."""
