"""Which file counts for which student."""

import contextlib
import unicodedata
import zipfile

import pytest

from lecturelib.grading import submissions
from lecturelib.grading.submissions import find_submissions


@pytest.fixture(params=["folder", "zip", "zipped folder"])
def found(request, tmp_path):
    """Lay files out in each of three ways, and find the submissions among them."""

    def find(files):
        place = tmp_path / "in"
        if request.param == "folder":
            for name, content in files.items():
                (place / name).parent.mkdir(parents=True, exist_ok=True)
                (place / name).write_bytes(content)
        else:
            with zipfile.ZipFile(place, "w") as archive:
                for name, content in files.items():
                    archive.writestr(name if request.param == "zip" else f"class/{name}", content)
        with contextlib.ExitStack() as stack:
            return {s.student: s for s in find_submissions(place, "practice", stack)}

    return find


def test_canvas_counts_the_latest_upload_and_keeps_namesakes_apart(found, hand_in):
    work = hand_in(seed=7)
    students = found(
        {
            "garcíaana_101_9000_practice.ipynb": work,
            "garcíaana_LATE_101_10002_practice-1.ipynb": work,
            "garcíaana_LATE_101_10003_scratch.ipynb": b"{}",
            "lijo_102_9001_practice.ipynb": work,
            "lijo_103_9002_hw_1_2_final.ipynb": work,
            "ngbo_104_9003_practice.pdf": b"",
        }
    )
    assert list(students) == ["garcíaana", "lijo_102", "lijo_103", "ngbo"]
    ana = students["garcíaana"]
    assert (ana.canvas_id, ana.upload.late, ana.seed) == ("101", True, 7)
    assert ana.notes == ["3 notebooks: marked garcíaana_LATE_101_10002_practice-1.ipynb"]
    assert students["ngbo"].problem.startswith("no notebook")


@pytest.mark.parametrize("pattern", ["{}_2027_01_hw", "hw_2027_01_{}"])
def test_a_date_in_the_names_is_not_taken_for_a_canvas_id(found, pattern):
    names = [pattern.format(student) for student in ("ana", "bo")]
    assert list(found({f"{name}.ipynb": b"" for name in names})) == names


def test_a_folder_each_ignores_clutter_and_an_untouched_template(found, hand_in):
    students = found(
        {
            unicodedata.normalize("NFD", "Zoë/week 1/mine.ipynb"): hand_in(),
            "bo/a-finished.ipynb": hand_in(),
            "bo/practice.ipynb": hand_in(solved=False),
            "bo/.ipynb_checkpoints/practice-checkpoint.ipynb": hand_in(),
            "__MACOSX/bo/._practice.ipynb": b"",
            ".DS_Store": b"",
        }
    )
    assert {name: s.upload.path.name for name, s in students.items()} == {
        "bo": "a-finished.ipynb",
        "Zoë": "mine.ipynb",
    }


def test_a_flat_folder_names_students_by_file(found, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_MEGABYTES", 1)
    students = found({"a.b.ipynb": b"", "a.b.pdf": b"", "c.ipynb.txt": bytes(2**20 + 1)})
    assert {name: s.problem for name, s in students.items()} == {
        "a.b": "",
        "c": "unreadable: the file is larger than 1 MB",
    }


def test_a_place_without_notebooks_is_refused(found, tmp_path):
    with pytest.raises(ValueError, match="holds no .ipynb"):
        found({"submissions.zip": b""})
    with pytest.raises(ValueError, match="does not exist"):
        find_submissions(tmp_path / "missing", "practice", contextlib.ExitStack())
