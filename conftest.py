"""What nbval compares when it runs the book's notebooks."""

from lecturelib.warm_up import compile_kernels

# Student templates are incomplete by design, and _ext needs Sphinx to run.
collect_ignore = ["book/homework", "book/_ext"]


def pytest_collectstart(collector):
    # Committed notebooks hold a note in place of each figure, slider and quiz. Every output also
    # has a text form, which is compared exactly.
    if collector.path.suffix == ".ipynb" and hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)


def pytest_sessionstart(session):
    # A notebook that had to compile a kernel would have one output more than its saved copy.
    if not hasattr(session.config, "workerinput"):
        compile_kernels()
