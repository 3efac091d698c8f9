"""Run submissions in other processes, and stop them at their limits.

This guards against accidents, not against an attack: see docs/instructors.md.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib
import psutil

from lecturelib.homework.observe import Outcome

FORK = sys.platform == "linux"
PRELOAD = ("pandas", "scipy", "sklearn", "statsmodels", "matplotlib", "formulaic", "numba")
MOST_PROCESSES = 32
MOST_DISK = 200 * 2**20


@dataclass(frozen=True)
class Limits:
    """Seconds for one statement or test, seconds for a whole notebook, and megabytes."""

    step: float = 60
    total: float = 300
    memory: float = 2000


@dataclass
class Run:
    """What a submission gave on each test, and its problems as (kind, where, detail).

    `later` has the outcomes of the answers that were defined again below their checks.
    """

    outcomes: dict[str, dict[str, Outcome]] = field(default_factory=dict)
    later: dict[str, dict[str, Outcome]] = field(default_factory=dict)
    problems: list[tuple[str, str, str]] = field(default_factory=list)


class Stopped(Exception):
    """The whole batch was interrupted."""


def _environment() -> dict[str, str]:
    """What Python needs, and none of the instructor's own variables."""
    folders = [Path(sys.executable).parent, Path(sys.prefix, "Library", "bin"), os.defpath]
    threads = ("OMP", "OPENBLAS", "MKL", "NUMBA")
    windows = {key: os.environ[key] for key in ["SYSTEMROOT"] if key in os.environ}
    return {
        **windows,
        **{f"{library}_NUM_THREADS": "1" for library in threads},
        "PATH": os.pathsep.join(map(str, folders)),
        "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path)),
        "LOKY_MAX_CPU_COUNT": "1",  # what n_jobs=-1 means
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": matplotlib.get_cachedir(),  # or every process would list the fonts again
    }


def _head_start() -> list[str]:
    """The libraries that the master used, which its submissions will want too."""
    return [
        name
        for name in list(sys.modules)
        if name.split(".")[0] in (*PRELOAD, "lecturelib")
        and not name.startswith("lecturelib.grading")
        and not any(part.startswith(("_", "test", "conftest")) for part in name.split("."))
    ]


class _Log:
    """Reads a runner's log as it grows."""

    def __init__(self, path: Path, run: Run) -> None:
        self.path, self.run, self.position = path, run, 0
        self.step, self.where, self.since, self.finished = "", "", time.monotonic(), False

    def read(self) -> None:
        with self.path.open("rb") as file:
            file.seek(self.position)
            for line in file:
                if not line.endswith(b"\n"):
                    break
                self.position += len(line)
                self._note(json.loads(line))

    def _note(self, event: dict[str, Any]) -> None:
        if "step" in event:
            self.step, self.where, self.since = event["step"], event["where"], time.monotonic()
        elif "outcome" in event:
            outcomes = self.run.later if event["again"] else self.run.outcomes
            outcomes.setdefault(event["question"], {})[event["test"]] = event["outcome"]
        elif "problem" in event:
            self.run.problems.append((event["problem"], event["where"], event["detail"]))
        else:
            self.finished = True


class Sandbox:
    """Runs one submission at a time. Set `stop` to interrupt it from another thread."""

    def __init__(self, limits: Limits, files: list[Path], stop: threading.Event) -> None:
        self.limits, self.files, self.stop = limits, files, stop
        self.server: subprocess.Popen[str] | None = None

    def close(self) -> None:
        if self.server:
            self.server.kill()
            with contextlib.suppress(OSError):
                self.server.communicate()
            self.server = None

    def run(self, steps: list[dict[str, Any]], tests: dict[str, list[str]], seed: int) -> Run:
        """Run a notebook. If a step hits a limit, start again without that step."""
        run, skip, left = Run(), list[str](), self.limits.total
        job = {"steps": steps, "tests": tests, "seed": seed, "skip": skip, "grader": os.getpid()}
        while True:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                log = _Log(Path(scratch, "log"), run)
                process = self._start(job, Path(scratch), log.path)
                log.since = began = time.monotonic()
                problem = self._watch(process, log, deadline=began + left)
            left -= time.monotonic() - began
            if problem:
                run.problems.append((problem[0], log.where or "the notebook", problem[1]))
            if not problem or left <= 0 or log.step in skip:
                run.problems = list(dict.fromkeys(run.problems))
                return run
            skip.append(log.step)

    def _start(self, job: dict[str, Any], scratch: Path, log: Path) -> psutil.Process:
        folder, path = scratch / "work", scratch / "job.json"
        folder.mkdir()
        log.touch()
        for file in self.files:
            shutil.copy(file, folder)
        path.write_text(json.dumps(job | {"folder": str(folder), "log": str(log)}), "utf-8")
        if not FORK or self.server is None or self.server.poll() is not None:
            self.close()
            mode = ["fork", *_head_start()] if FORK else ["once"]
            self.server = subprocess.Popen(
                [sys.executable, "-P", "-m", "lecturelib.grading.runner", *mode],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=_environment(),
                cwd=scratch.parent,
                start_new_session=True,
            )
        assert self.server.stdin and self.server.stdout
        print(json.dumps(str(path)), file=self.server.stdin, flush=True)
        if not (reply := self.server.stdout.readline()):
            raise OSError("Python could not be started to run the submissions.")
        return psutil.Process(int(reply))

    def _watch(self, process: psutil.Process, log: _Log, deadline: float) -> tuple[str, str] | None:
        """Wait for the end of a run. Return the limit that ended it, if one did."""
        family, limits, surveyed = {process}, self.limits, 0.0
        try:
            while not self.stop.wait(0.02):
                alive = _memory(process) > 0
                log.read()
                now = time.monotonic()
                if log.finished:
                    return None
                if not alive:
                    return "crashed", "Python itself stopped."
                if now - log.since > limits.step:
                    return "timeout", f"It was stopped after {limits.step:g} s. Is a loop endless?"
                if now > deadline:
                    return "timeout", f"The notebook used up its {limits.total:g} s."
                if now - surveyed > 0.25:  # these two are slower to measure
                    surveyed = now
                    family = {process} | {p for p in family | _children(process) if _memory(p)}
                    if len(family) > MOST_PROCESSES:
                        return "too many processes", f"It started more than {MOST_PROCESSES}."
                    if _disk(log.path.parent) > MOST_DISK:
                        return "too much output", f"It wrote more than {MOST_DISK >> 20} MB."
                if sum(map(_memory, family)) > limits.memory * 2**20:
                    return "out of memory", f"It was stopped at {limits.memory:g} MB."
            raise Stopped
        finally:
            for member in family | _children(process):
                with contextlib.suppress(psutil.Error):
                    member.kill()
            if sys.platform != "win32":  # also those whose parent has already ended
                with contextlib.suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)


def _children(process: psutil.Process) -> set[psutil.Process]:
    try:
        return set(process.children(recursive=True))
    except psutil.Error:
        return set()


def _memory(process: psutil.Process) -> int:
    """Bytes in use, which is 0 once the process has ended."""
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _disk(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                size += max(os.lstat(os.path.join(parent, name)).st_size, 4096)
    return size
