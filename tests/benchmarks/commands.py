"""How long the commands take beside those of another install. It prints a table.

Run it as `python tests/benchmarks/commands.py OTHER/bin/bounds`, on a machine that is otherwise idle. The two installs
take turns, and each time is the least wall time of several runs after one that fills the caches. The last row, `verify`
on all the claims of the other install, takes some minutes; `--short` leaves it out.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 7
LONG_ROUNDS = 2

COMMANDS = [
    "list",
    "eval modi.lemma12.printed H=10 epsilon1=0.02 epsilon2=0.1",
    "eval modi.theorem10.elliptical A=2 H=5 S=5 d=3 delta=0.1 epsilon=0.1 --solve alpha --target 1e15",
    "solve example:two-clinics --horizon 10",
    "verify modi.lemma13",
]


def run(executable, arguments):
    """(seconds, output) of one command, from an empty folder. A command that fails has no time."""
    # The first would have both installs run the same code, and the second would keep them from getting warm.
    environment = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    }
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        ran = subprocess.run(
            [*executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        seconds = time.perf_counter() - started
    if ran.returncode:
        sys.exit(f"{' '.join([*executable, *arguments])} ended with status {ran.returncode}:\n{ran.stderr}")
    return seconds, ran.stdout


def print_row(name, executables, arguments, rounds):
    times = [[run(executable, arguments)[0] for executable in executables] for _ in range(rounds + 1)]
    theirs, ours = map(min, zip(*times[1:], strict=True))
    print(f"| {name} | {theirs:.2f} | {ours:.2f} | {theirs / ours:.2f}x |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the `bounds` executable of the other install")
    parser.add_argument("--short", action="store_true", help="leave out the whole run")
    options = parser.parse_args()
    other = [str(options.other.absolute())]
    this_copy = ["env", f"PYTHONPATH={Path(__file__).absolute().parents[2]}", sys.executable, "-m", "bounds"]

    print("| command | the other, s | this one, s | ratio |\n|---|---|---|---|")
    for command in COMMANDS:
        print_row(f"`bounds {command}`", [other, this_copy], command.split(), ROUNDS)
    if not options.short:
        ids = [line.split()[0] for line in run(other, ["list"])[1].splitlines()[1:]]
        name = f"`bounds verify --workers 2` on the other's {len(ids)} claims"
        print_row(name, [other, this_copy], ["verify", "--workers", "2", *ids], LONG_ROUNDS)


if __name__ == "__main__":
    main()
