"""A Sphinx extension: Colab and Binder buttons, once there is a repository."""

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

from lecturelib.teaching.repository import BRANCH, github_address


def add_buttons(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    if not options["repository_url"]:
        return
    try:
        options["repository_url"] = github_address(options["repository_url"])
    except ValueError as error:
        raise ConfigError(str(error)) from None
    options["repository_branch"] = BRANCH
    options["launch_buttons"].update(
        colab_url="https://colab.research.google.com",
        binderhub_url="https://mybinder.org",
        notebook_interface="jupyterlab",
    )


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", add_buttons)
    return {"parallel_read_safe": True}
