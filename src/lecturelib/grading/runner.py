"""The process in which a submission runs. It reports values, and never sees a right answer.

``python -m lecturelib.grading.runner fork|once MODULE...`` imports modules, then reads paths of
job files from its input. On Linux each job gets a fork, which saves importing scikit-learn a
hundred times. Elsewhere forking is unsafe or impossible, and the process does one job itself.
"""

import contextlib
import importlib
import io
import json
import os
import sys
import tempfile
import threading
import time
import types
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import psutil

from lecturelib import homework
from lecturelib.grading.cells import furnish, statements
from lecturelib.homework.observe import explain, observe

MOST_OUTPUT = 5_000_000


class _Flood(BaseException):
    """Not an Exception, so that a student's own try block lets it through."""


class _Sink(io.TextIOBase):
    """Discards what is printed, and stops a statement that prints without end."""

    written = 0

    def write(self, text: str) -> int:
        self.written += len(text) + 1
        if self.written > MOST_OUTPUT:
            raise _Flood
        return len(text)


class _Quiet(homework.Homework):
    """The student's ``hw``, with this term's data and nothing to say."""

    def check(self, *args: Any, **options: Any) -> None:
        pass

    hint = summary = check

    def passed(self, *names: str) -> bool:
        """Whether the answers gave values: this process cannot know if they are right."""
        return all(name in self._namespace.get("_answered", ()) for name in names)


def run(job: dict[str, Any]) -> None:
    """Run the steps, and log each start, error and outcome as a line of JSON."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    namespace = furnish(vars(main))
    hw = namespace["hw"] = _Quiet(job["seed"], [], namespace)
    answered = namespace["_answered"] = set()
    vars(homework).update(start=lambda *a, **k: hw, master=lambda *a, **k: hw)
    sink = sys.stdout = sys.stderr = _Sink()
    np.random.seed(0)  # noqa: NPY002 (so that unseeded legacy code earns the same mark twice)

    def log(**event: Any) -> None:
        with open(job["log"], "a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")

    def attempt(step: str, where: str, action: Any, *arguments: Any) -> Any:
        if step in job["skip"]:
            return None
        log(step=step, where=where)
        sink.written = 0
        try:
            return action(*arguments)
        except _Flood:
            log(problem="too much output", where=where, detail="It printed without end.")
        except NotImplementedError:
            pass  # a blank, which its check reports
        except BaseException as error:
            kinds = {SyntaxError: "syntax error", MemoryError: "out of memory"}
            kind = next((kinds[k] for k in kinds if isinstance(error, k)), "error")
            log(problem=kind, where=where, detail=explain(error))
        return None

    def check(name: str, again: bool = False) -> None:
        checked[name] = namespace.get(name)
        for i, test in enumerate(job["tests"][name]):
            where = f"the check of {name}"
            outcome = attempt(f"{name}/{i}/{again}", where, observe, name, test, namespace)
            if outcome is None:  # it hit a limit, as the other tests would
                return
            log(question=name, test=test, outcome=outcome, again=again)
            if "value" in outcome:
                answered.add(name)

    checked: dict[str, Any] = {}
    for step in job["steps"]:
        if "check" in step:
            check(step["check"])
            continue
        where = f"cell {step['cell']}"
        # A failed statement does not stop its cell: the rest may still earn marks.
        for i, statement in enumerate(attempt(where, where, statements, step["code"], where) or []):
            attempt(f"{where}/{i}", where, exec, statement, namespace)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
    for name, answer in list(checked.items()):
        if namespace.get(name) is not answer:  # answered, or mended, in a cell below its check
            check(name, again=True)
    log(finished=True)


def _do(path: str) -> NoReturn:
    try:
        job = json.loads(Path(path).read_text(encoding="utf-8"))
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        sys.stdin = io.StringIO()
        os.chdir(job["folder"])
        sys.path.append(job["folder"])
        homes = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")
        os.environ.update(dict.fromkeys(homes, job["folder"]))
        tempfile.tempdir = job["folder"]
        threading.Thread(target=_end_with, args=[job["grader"]], daemon=True).start()
        run(job)
    finally:
        os._exit(0)  # without waiting for threads that the submission started


def _end_with(grader: int) -> None:
    """If the grader is killed, nothing else would stop an endless loop."""
    while psutil.pid_exists(grader):
        time.sleep(1)
    os._exit(1)


def serve(fork: bool, modules: list[str]) -> None:
    """Answer each job with the id of the process that does it."""
    for module in modules:
        with contextlib.suppress(Exception):  # it is only a head start
            importlib.import_module(module)
    for line in sys.stdin:
        path = json.loads(line)
        if not fork:
            print(os.getpid(), flush=True)
            _do(path)
        if (child := os.fork()) == 0:
            os.setsid()
            print(os.getpid(), flush=True)
            _do(path)
        os.waitpid(child, 0)


if __name__ == "__main__":
    serve(sys.argv[1] == "fork", sys.argv[2:])
