"""Sends mixed requests from many processes to cards that keep failing, and checks each answer."""

import argparse
import sys
from collections import Counter
from dataclasses import fields

from tests.load import report
from tests.load.run import Plan, run
from tests.support.card import BUILD


def main():
    parser = argparse.ArgumentParser("python -m tests.load", description=__doc__)
    for field in fields(Plan):
        option = "--" + field.name.replace("_", "-")
        parser.add_argument(option, type=int, default=field.default, help="default: %(default)s")
    plan = Plan(**vars(parser.parse_args()))

    def show_progress(number, results):
        counts = report.describe_counts(Counter(results["counts"]))
        print(f"Part {number + 1} of {plan.parts}: {counts}", flush=True)

    parts = run(plan, BUILD / "soak-load", show_progress)
    problems = [*report.broken_promises(parts), *report.thin_coverage(parts)]
    print(*report.describe(parts), *(f"FAILED: {problem}" for problem in problems), sep="\n")
    return bool(problems)


sys.exit(main())
