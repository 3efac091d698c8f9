"""The public repository from which Colab and Binder open the notebooks."""

import re

BRANCH = "launch"


def github_address(url: str) -> str:
    """``repository.url`` of _config.yml, in the one form that the buttons can use.

    Examples
    --------
    >>> github_address("git@github.com:OWNER/NAME.git")
    'https://github.com/OWNER/NAME'
    """
    pattern = r"(?:https://github\.com/|git@github\.com:)([\w-]+/[\w.-]+?)(?:\.git)?/?"
    match = re.fullmatch(pattern, url.strip(), re.ASCII)
    if not match:
        raise ValueError(
            f"repository.url in _config.yml is {url!r}, but Colab opens notebooks only from "
            "GitHub. Write https://github.com/OWNER/NAME, or leave it empty for no buttons."
        )
    return f"https://github.com/{match[1]}"
