"""Compile the few loops that NumPy cannot vectorise, once for each install, and say so."""

import sys
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

_NOTICE = "lecturelib is compiling {}. This takes a few seconds, once for each install."


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function on its first call, and keep the result on disk."""
    # Reordering sums lets the compiler vectorise them; NaN and infinity keep their meaning.
    return numba.njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})(function)


class _Announcer(event.Listener):
    """Explains the pause. Numba raises this event only when its cache has no copy."""

    depth = 0
    shown: Any = None
    last = ""

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if self.depth == 0 and module.startswith("lecturelib") and module != self.last:
            self.last = module
            notice = _NOTICE.format(module.rpartition(".")[2].replace("_", " "))
            ipython = sys.modules.get("IPython")
            if ipython and hasattr(ipython.get_ipython(), "kernel"):
                from IPython.display import display

                self.shown = display({"text/plain": notice}, raw=True, display_id=True)
            else:
                print(notice, file=sys.stderr)
        self.depth += 1

    def on_end(self, compilation: Any) -> None:
        self.depth -= 1
        if self.depth == 0 and self.shown:  # a saved notebook should not keep the notice
            self.shown.update({"text/plain": ""}, raw=True)
            self.shown = None


event.register("numba:compile", _Announcer())
