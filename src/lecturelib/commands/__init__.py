"""One module for each command. All are imported for ``--help``, so heavy imports go in ``run``."""
