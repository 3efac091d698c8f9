"""What nbval compares when it runs the book's notebooks."""

# Student templates are incomplete by design, and _ext needs Sphinx to run.
collect_ignore = ["book/homework", "book/_ext"]


def pytest_collectstart(collector):
    # Committed notebooks hold a note in place of each figure, slider and quiz. Every output also
    # has a text form, which is compared exactly.
    if collector.path.suffix == ".ipynb" and hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
