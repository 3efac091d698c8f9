"""What survives from one run to the next."""

import csv
import shutil
import threading

import pytest

from lecturelib.grading import batch, results, sandbox
from lecturelib.grading.batch import grade
from lecturelib.grading.sandbox import Limits, Sandbox
from masters import PRACTICE


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, hand_in):
    term = tmp_path_factory.mktemp("term")
    (term / "in").mkdir()
    for name in ("00123", "Zoë"):
        (term / "in" / f"{name}.ipynb").write_bytes(hand_in())
    grade(PRACTICE, term / "in", term / "out", jobs=1)
    return term


@pytest.fixture
def term(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "term")


def again(term, **options):
    return grade(PRACTICE, term / "in", term / "out", jobs=1, **options)


def save(path, rows, delimiter=",", encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def test_marks_from_a_spreadsheet_join_the_total_and_stay(term, rows_of):
    first, second = rows_of(term / "out/marks.csv").values()
    first |= {"student": "123", "mark": "2,5", "comment": "- <b>Good</b>", "marker": "AB"}
    save(term / "out/marks.csv", [second | {"marker": ""}, first], delimiter=";")
    for _ in range(2):
        assert again(term).reused == 2
        row = rows_of(term / "out/grades.csv")["00123"]
        assert (row["score"], row["why_bootstrap"], row["total"]) == ("6", "2.5", "8.5")
    assert rows_of(term / "out/marks.csv")["00123"]["marker"] == "AB"
    assert "</strong> - &lt;b&gt;Good" in (term / "out/feedback/00123.html").read_text("utf-8")


def test_a_mark_typed_into_the_grades_is_kept_too(term, rows_of):
    rows = rows_of(term / "out/grades.csv")
    rows["Zoë"]["why_bootstrap"] = "3"
    save(term / "out/grades.csv", list(rows.values()))
    edited = (term / "out/grades.csv").read_bytes()
    again(term)
    again(term)
    assert rows_of(term / "out/grades.csv")["Zoë"]["total"] == "9"
    assert (term / "out/grades-earlier-1.csv").read_bytes() == edited


def test_grading_part_of_the_class_loses_nobody(term, rows_of):
    path = term / "out/marks.csv"
    save(path, [row | {"mark": "1"} for row in rows_of(path).values()])
    (term / "in/Zoë.ipynb").rename(term / "Zoë.ipynb")
    assert "no longer lists Zoë" in again(term).remarks[0]
    assert "Zoë" in rows_of(term / "out/grades-earlier-1.csv")
    (term / "Zoë.ipynb").rename(term / "in/Zoë.ipynb")
    assert [one.total for one in again(term).grades] == [7, 7]


def test_an_added_row_overrides_automatic_points(term, rows_of):
    with (term / "out/marks.csv").open("a", encoding="utf-8") as file:
        file.write("Zoë,mean_se,0.5\nNobody,mean_se,1\n")
    assert "Nobody" in again(term).remarks[0]
    assert rows_of(term / "out/grades.csv")["Zoë"]["score"] == "4.5"
    assert rows_of(term / "out/marks.csv")["Nobody"]["mark"] == "1"


@pytest.mark.parametrize(
    ("mark", "encoding", "message"),
    [
        ("4", "utf-8", "row 2: the mark '4' must be a number from 0 to 3"),
        ("2/3", "utf-8", "row 2"),
        ("2", "cp1252", "CSV UTF-8"),
    ],
)
def test_a_bad_sheet_is_refused_and_left_alone(term, rows_of, mark, encoding, message):
    path = term / "out/marks.csv"
    save(path, [row | {"mark": mark} for row in rows_of(path).values()], encoding=encoding)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        again(term)
    assert path.read_bytes() == before


def test_a_new_upload_is_marked_and_its_changed_answer_flagged(term, rows_of, hand_in):
    path = term / "out/marks.csv"
    save(path, [row | {"mark": "1"} for row in rows_of(path).values()])
    (term / "in/Zoë.ipynb").write_bytes(hand_in({"They agree": "Better.", "def mean_se": ""}))
    assert again(term).reused == 1
    row = rows_of(term / "out/grades.csv")["Zoë"]
    assert (row["score"], row["total"]) == ("4", "5")
    assert "answer changed since it was marked" in row["status"]


def test_an_interrupted_run_resumes(term, monkeypatch):
    shutil.rmtree(term / "out")

    def interrupted_after_one(tasks, *args, **options):
        yield next(tasks)
        raise KeyboardInterrupt

    def mark(submission, assignment, template, box):
        if submission.student == "Zoë":
            box.stop.wait(30)
            raise sandbox.Stopped
        return results.unmarked(assignment, "first run")

    with monkeypatch.context() as patch:
        patch.setattr(batch, "tqdm", interrupted_after_one)
        patch.setattr(results, "mark", mark)
        with pytest.raises(KeyboardInterrupt):
            again(term)
    monkeypatch.setattr(results, "mark", lambda _, a, *rest: results.unmarked(a, "second run"))
    assert [one.status for one in again(term).grades] == ["first run", "second run"]


def test_a_fault_in_marking_one_student_spares_the_rest_and_is_tried_again(term, monkeypatch):
    (term / "in/Zoë.ipynb").write_bytes(b"{}")
    monkeypatch.setattr(results, "mark", lambda *arguments: 1 / 0)
    assert [one.status[:19] for one in again(term).grades] == ["ok", "could not be marked"]
    assert again(term).reused == 1


def test_output_never_goes_where_it_would_do_harm(term):
    with pytest.raises(ValueError, match="never modified"):
        grade(PRACTICE, term / "in", term / "in" / "out")
    other = shutil.copy(PRACTICE, term / "other.ipynb")
    with pytest.raises(ValueError, match="holds the grades of practice"):
        grade(other, term / "in", term / "out")


def test_a_class_split_between_two_seeds_needs_the_seed(term, hand_in):
    for seed, path in enumerate(sorted((term / "in").iterdir()), 7):
        path.write_bytes(hand_in(seed=seed))
    with pytest.raises(ValueError, match=r"seeds \[7, 8\]. Give --seed"):
        again(term)


def test_without_fork_as_on_windows_and_macos(monkeypatch):
    monkeypatch.setattr(sandbox, "FORK", False)
    box = Sandbox(Limits(), [PRACTICE], threading.Event())
    steps = [{"cell": 1, "code": "import os\nos._exit(1)\nx = os.listdir()"}, {"check": "x"}]
    run = box.run(steps, {"x": ["x"]}, seed=0)
    box.close()
    assert run.outcomes == {"x": {"x": {"value": "practice.ipynb"}}}
    assert [problem[0] for problem in run.problems] == ["crashed"]
