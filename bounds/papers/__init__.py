"""One folder a paper, and in it one file a result. `common` has what several papers use.

A result's file reads in one order: statement, hard instances, strategy, cases, measurement, `CLAIMS`.
"""

# The folders whose paper.py defines a `PAPER`. To add a paper, add its line.
# The ids of a paper's claims start with its folder's name less the year, so a command imports only those it needs.
FOLDERS = [
    "hallak2015",
    "modi2018",
]
