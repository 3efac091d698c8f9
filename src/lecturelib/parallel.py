"""Run many independent tasks, through joblib if asked, with progress once they take a while."""

from collections.abc import Callable, Iterable
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm

from .inputs.arguments import whole_number


def progress(steps: Any = None, **options: Any) -> tqdm:
    """A progress bar that stays hidden for the first ten seconds."""
    return tqdm(steps, delay=10, leave=False, **options)


def run(
    task: Callable[..., Any], arguments: Iterable[tuple], total: int, n_jobs: int, unit: str
) -> list[Any]:
    """[task(*a) for a in arguments], on `n_jobs` workers."""
    steps = progress(arguments, total=total, unit=unit)
    if n_jobs == 1:
        return [task(*each) for each in steps]
    workers = n_jobs if n_jobs == -1 else whole_number("n_jobs", n_jobs)
    return Parallel(workers)(delayed(task)(*each) for each in steps)
