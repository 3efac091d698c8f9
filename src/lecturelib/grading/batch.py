"""Grade a class: find the submissions, mark them side by side, and write the reports."""

import contextlib
import json
import queue
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil
from joblib import cpu_count
from tqdm import tqdm

from lecturelib.grading import results
from lecturelib.grading.gradebook import Grade, add_up, rescue_edits, write_grades
from lecturelib.grading.marks import Marks
from lecturelib.grading.master import Assignment, Source, read_master, run_master
from lecturelib.grading.release import notebook
from lecturelib.grading.reports import write_pages
from lecturelib.grading.results import Result
from lecturelib.grading.sandbox import Limits, Sandbox, Stopped
from lecturelib.grading.submissions import Submission, find_submissions


@dataclass
class Batch:
    """A graded class. `reused` submissions were marked by an earlier run."""

    assignment: Assignment
    grades: list[Grade]
    reused: int
    remarks: list[str]


def grade(
    master: Path,
    place: Path,
    out: Path,
    *,
    seed: int | None = None,
    limits: Limits | None = None,
    jobs: int | None = None,
    again: bool = False,
    site: str = "",
) -> Batch:
    """Grade the submissions at `place` into the folder `out`. See docs/instructors.md."""
    if out.resolve().is_relative_to(place.resolve()):
        raise ValueError(f"--out must be outside {place}, which is never modified.")
    source, state = read_master(master), out / ".state"
    settings = _settings(state / "run.json", source)
    if seed is None:
        seed = settings["seed"]
    with contextlib.ExitStack() as open_files:
        submissions = find_submissions(place, source.name, open_files)
        assignment = run_master(source, _usual_seed(submissions, source) if seed is None else seed)
        Marks(out / "marks.csv", assignment).match(submissions)  # refuse a bad mark before the wait
        state.mkdir(parents=True, exist_ok=True)
        results.write_whole(state / "run.json", json.dumps(settings | {"seed": seed}).encode())
        marked, reused = _mark_all(submissions, assignment, state, limits or Limits(), jobs, again)

        # Read again, since marks may have been entered while the notebooks ran.
        marks = Marks(out / "marks.csv", assignment)
        marks.match(submissions)
        remarks = rescue_edits(out / "grades.csv", state / "grades.csv", submissions, marks)
        marks.update(submissions, marked)
        grades = [add_up(submission, marked[submission.id], marks) for submission in submissions]
        write_grades(out / "grades.csv", state / "grades.csv", assignment, grades)
        write_pages(out, assignment, grades, site)
    remarks += [
        f"marks.csv: no answer matches {row['student']}, {row['question']}. "
        "The row is kept, but not counted."
        for row in marks.strays
    ]
    return Batch(assignment, grades, reused, remarks)


def _settings(path: Path, source: Source) -> dict[str, Any]:
    """What the output folder is for. Two assignments in one folder would mix their marks."""
    if not path.exists():
        return {"format": results.FORMAT, "assignment": source.name, "seed": None}
    settings = json.loads(path.read_bytes())
    if settings["format"] > results.FORMAT:
        raise ValueError(f"{path.parents[1]} was written by a newer lecturelib. Update lecturelib.")
    if settings["assignment"] != source.name:
        raise ValueError(
            f"{path.parents[1]} holds the grades of {settings['assignment']}. Choose another --out."
        )
    return settings


def _usual_seed(submissions: list[Submission], source: Source) -> int:
    """The seed of most templates that came back, which is the one that was released."""
    # All of them if the master has been renamed since.
    ours = [s for s in submissions if s.assignment == source.name] or submissions
    seeds = Counter(s.seed for s in ours if s.seed is not None and s.seed < 2**32)
    commonest = [seed for seed in seeds if seeds[seed] == max(seeds.values())]
    if not commonest or source.seed in commonest:
        return source.seed
    if len(commonest) > 1:
        raise ValueError(f"The submissions are split between the seeds {commonest}. Give --seed.")
    return commonest[0]


def _mark_all(
    submissions: list[Submission],
    assignment: Assignment,
    state: Path,
    limits: Limits,
    jobs: int | None,
    again: bool,
) -> tuple[dict[str, Result], int]:
    """Each submission's result, and how many of them an earlier run had left."""
    common = f"{version('lecturelib')} {assignment.source.fingerprint()} {assignment.seed} {limits}"
    stores = {
        s.id: (state / f"{s.id}.json", f"{common} {s.digest} {s.problem}") for s in submissions
    }
    recalled = {who: None if again else results.recall(*store) for who, store in stores.items()}
    marked = {who: result for who, result in recalled.items() if result}
    reused, template, stop = len(marked), notebook(assignment), threading.Event()

    # Few enough that all could reach the memory limit at once.
    affordable = int(psutil.virtual_memory().available / 2**20 / limits.memory)
    jobs = jobs or max(1, min(cpu_count(), affordable))
    sandboxes = [Sandbox(limits, assignment.source.files, stop) for _ in range(jobs)]
    idle: queue.LifoQueue[Sandbox] = queue.LifoQueue()
    for sandbox in sandboxes:
        idle.put(sandbox)

    def mark(submission: Submission) -> None:
        sandbox = idle.get()
        try:
            marked[submission.id] = results.mark(submission, assignment, template, sandbox)
            results.save(marked[submission.id], *stores[submission.id])
        except Stopped:
            raise
        except Exception as error:  # not saved, so the next run tries again
            sandbox.close()
            marked[submission.id] = results.unmarked(assignment, f"could not be marked: {error!r}")
        finally:
            idle.put(sandbox)

    pool = ThreadPoolExecutor(jobs)
    try:
        tasks = [pool.submit(mark, s) for s in submissions if s.id not in marked]
        done = as_completed(tasks)
        for task in tqdm(done, "Marking", len(submissions), unit=" notebook", initial=reused):
            task.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
        for sandbox in sandboxes:
            sandbox.close()
    return marked, reused
