import json

from lecturelib.cli import main


def test_a_sound_install(capsys):
    assert main(["doctor"]) == 0
    assert "The book will run." in capsys.readouterr().out


def test_a_kernel_that_points_at_a_deleted_python(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "kernels" / "python3"
    folder.mkdir(parents=True)
    spec = {"argv": [str(tmp_path / "gone")], "display_name": "Old", "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert main(["doctor"]) == 1
    report = capsys.readouterr().out
    assert "PROBLEM  kernel" in report
    assert "python -m ipykernel install" in report


def test_an_outdated_package(monkeypatch, capsys):
    monkeypatch.setattr("importlib.metadata.requires", lambda name: ["numpy>=99"])
    monkeypatch.setattr("lecturelib.commands.doctor._kernel", lambda: "not tried")
    assert main(["doctor"]) == 1
    assert "not >=99" in capsys.readouterr().out
