"""Mark a class's notebooks, and write grades, feedback and a class report.

Run it again to resume, to take in new submissions, or to add the marks that you have entered
in DIR/marks.csv. Submissions run with your own permissions: read docs/instructors.md first.
"""

import argparse
import sys
from pathlib import Path

from lecturelib.commands.grading_options import add_shared_arguments, require_grading_extra


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more, not {text}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser)
    add = parser.add_argument
    add(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a folder of notebooks, a folder with a folder for each student, or Canvas's zip",
    )
    add("--seed", type=int, metavar="N", help="the release's seed (default: most submissions')")
    add("--jobs", type=positive, metavar="N", help="notebooks run at once (default: one a core)")
    add("--timeout", type=positive, metavar="S", help="seconds for a statement (default: 60)")
    add("--total-time", type=positive, metavar="S", help="seconds for a notebook (default: 300)")
    add("--memory", type=positive, metavar="MB", help="megabytes for a notebook (default: 2000)")
    add("--again", action="store_true", help="run even the notebooks that are already marked")


def run(args: argparse.Namespace) -> int:
    require_grading_extra()
    from lecturelib.grading.batch import grade
    from lecturelib.grading.sandbox import Limits

    step = args.timeout or Limits.step
    limits = Limits(step, args.total_time or max(Limits.total, step), args.memory or Limits.memory)
    options = {"seed": args.seed, "jobs": args.jobs, "again": args.again, "site": args.site or ""}
    try:
        batch = grade(args.master, args.submissions, args.out, limits=limits, **options)
    except KeyboardInterrupt:
        print("Stopped. Run the same command again to go on from here.", file=sys.stderr)
        return 130
    grades = batch.grades
    print(f"Graded {batch.assignment.source.name} with seed {batch.assignment.seed}.")
    for label, count, file in [
        ("submissions", len(grades), "grades.csv"),
        ("worth a look", sum(bool(one.notes) for one in grades), "report.html"),
        ("written answers waiting", sum(one.waiting for one in grades), "marks.csv"),
    ]:
        print(f"{count:5} {label:24} {args.out / file}")
    if batch.reused:
        print(f"{batch.reused:5} kept from an earlier run")
    for remark in batch.remarks:
        print(remark, file=sys.stderr)
    return 0
