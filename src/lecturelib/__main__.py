"""``python -m lecturelib``, for when the ``lecturelib`` command is not on the PATH."""

from lecturelib.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
