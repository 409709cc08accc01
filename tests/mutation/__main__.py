"""`python -m tests.mutation`: the share of a random sample of mutants that the fast tests kill."""

import argparse
import hashlib
import json
import os
import sys
from pathlib import Path

from tests.mutation.forking import prepare
from tests.mutation.mutants import FOLDERS, ROOT, sample, sources
from tests.mutation.survey import survey
from tests.mutation.trial import try_out

TARGET = 0.9


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation")
    parser.add_argument("--size", type=int, default=300, help="how many mutants")
    parser.add_argument("--seed", type=int, default=0, help="which sample")
    parser.add_argument("--retry", nargs="+", type=Path, default=[], metavar="FILE", help="try survivors on new tests")
    parser.add_argument("--out", type=Path, default=ROOT / "build/mutation", help="where results are kept")
    arguments = parser.parse_args()

    files = sources()
    folder = arguments.out.resolve() / hashlib.sha256(json.dumps(files).encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    mutants, population = sample(files, arguments.size, arguments.seed)
    new_tests = [path.resolve() for path in arguments.retry]
    prepare()
    surveyed = survey(folder, new_tests)
    log = folder / f"seed-{arguments.seed}.jsonl"
    log.touch()
    records = {record["mutant"]: record for record in map(json.loads, log.read_text().splitlines())}
    if new_tests and any(mutant.name not in records for mutant in mutants):
        parser.error("finish this sample before retrying its survivors")
    for count, mutant in enumerate(mutants, 1):
        if not (records[mutant.name]["killed"] if new_tests else mutant.name in records):
            before = sum(os.times()[:4])
            records[mutant.name] = record = try_out(mutant, files[mutant.file], surveyed)
            with log.open("a") as file:
                print(json.dumps(record | {"seconds": round(sum(os.times()[:4]) - before, 1)}), file=file)
            print(f"{count} {mutant.name}: {record.get('how', 'SURVIVED')}", flush=True)

    results = [records[mutant.name] for mutant in mutants]
    print("\nSurvivors:", *sorted(f"{it['mutant']}  {it['change']}" for it in results if not it["killed"]), sep="\n")
    for area in FOLDERS:
        killed = [each["killed"] for each in results if each["mutant"].startswith(area)]
        print(f"{area}: {sum(killed)} of {len(killed)}")
    total = sum(each["killed"] for each in results)
    print(f"Killed {total} of {len(results)}, drawn from {population} mutants. Details are in {log}.")
    return total < TARGET * len(results)


if __name__ == "__main__":
    sys.exit(main())
