"""The one line of text in which a template carries its checks.

Sealing keeps answers from being seen by accident. It is not encryption: no check that works
offline can keep a secret from the computer it runs on.
"""

import base64
import json
import zlib
from dataclasses import asdict

from lecturelib.homework.questions import Question

FORMAT = "1"


def seal(questions: list[Question]) -> str:
    """Pack what a student's checks need, which leaves out the hidden tests."""
    text = json.dumps([asdict(question.for_students()) for question in questions])
    return f"{FORMAT}:{base64.b64encode(zlib.compress(text.encode(), 9)).decode()}"


def unseal(sealed: str) -> list[Question]:
    """The questions that `seal` packed."""
    version, _, packed = sealed.partition(":")
    if version.isdigit() and int(version) > int(FORMAT):
        raise ValueError("This homework was made by a newer lecturelib. Update lecturelib.")
    try:
        stored = json.loads(zlib.decompress(base64.b64decode(packed)))
    except (ValueError, zlib.error):
        raise ValueError(
            "The long `checks` line in this cell has been changed. "
            "Copy the cell from a fresh download of the homework."
        ) from None
    return [Question.from_dict(question) for question in stored]
