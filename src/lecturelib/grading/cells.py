"""Run a notebook's code without a kernel, one top-level statement at a time."""

import ast
import linecache
from types import CodeType
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

# Magics that only wrap the student's code. Every other magic and shell escape is skipped, so
# that a `%pip install` left over from Colab cannot change the instructor's environment.
WRAPPERS = ("time", "capture", "prun")


def python_source(source: str) -> str:
    """A cell with IPython's own syntax turned into Python."""
    return TransformerManager().transform_cell(source)


def statements(source: str, label: str) -> list[CodeType]:
    """Compile a cell. Tracebacks will name it by `label`, and quote its lines."""
    source, filename = python_source(source), f"[{label}]"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    return [
        compile(ast.Module([node], []), filename, "exec", dont_inherit=True)
        for node in ast.parse(source, filename).body
    ]


class _Shell:
    """Takes the calls into which IPython's syntax is translated."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def run_line_magic(self, name: str, line: str) -> Any:
        if name != "time":
            return None
        if isinstance(ast.parse(line).body[0], ast.Expr):
            return eval(line, self.namespace)
        return exec(line, self.namespace)

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in WRAPPERS:
            exec(python_source(cell), self.namespace)

    def system(self, command: str) -> list[str]:
        return []

    getoutput = system


def furnish(namespace: dict[str, Any]) -> dict[str, Any]:
    """Add the names that a notebook can use without importing them."""
    shell = _Shell(namespace)
    namespace.update(
        __name__="__main__", get_ipython=lambda: shell, display=lambda *shown, **_: print(*shown)
    )
    return namespace
