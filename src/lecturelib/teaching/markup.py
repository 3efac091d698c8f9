"""Turn an author's text into HTML in which only maths and code are special."""

import re
from html import escape
from importlib.resources import files

# An attribute for inputs. Without it, JupyterLab takes the arrow keys to move between cells.
KEEP_KEYS = 'data-lm-suppress-shortcuts="true"'

# As in Pandoc, maths hugs its dollar signs and no digit follows, so "$5 or $10" is money.
_SPECIAL = re.compile(
    r"`(?P<code>[^`]+)`"
    r"|(?P<dollar>\\\$)"
    r"|\$(?P<maths>[^\s$](?:[^$]*[^\s$\\])?)\$(?!\d)"
    r"|(?P<other>.)",
    re.DOTALL,
)


def to_html(text: str) -> str:
    r"""Escape ``text``, marking up ``$maths$`` and backquoted code.

    Examples
    --------
    >>> print(to_html("`a<b` if $x<y$"))
    <code>a&lt;b</code> if <span class="math">\(x&lt;y\)</span>
    """
    return _SPECIAL.sub(_render, text)


def _render(match: re.Match[str]) -> str:
    if match["code"]:
        return f"<code>{escape(match['code'])}</code>"
    if match["maths"]:
        return rf'<span class="math">\({escape(match["maths"])}\)</span>'
    if match["dollar"] or match["other"] == "$":
        # MathJax does not pair dollar signs that are in different elements.
        return "<span>$</span>"
    return escape(match["other"])


def styled(name: str, body: str) -> str:
    """``body`` in a box of class ``ll-<name>``, with the style sheet ``<name>.css``."""
    css = files("lecturelib.teaching").joinpath(f"{name}.css").read_text(encoding="utf-8")
    return f'<div class="ll-{name}"><style>{css}</style>{body}</div>'
