import json

import numpy as np
import pytest

import passloom
from editor.driver import tidy
from scenes import build, read

CLOCK = "uniform int frame;\nout vec4 color;\nvoid main() { color = vec4(frame); }"


@pytest.fixture
def clock(launch):
    return launch(build(clock=("shader", {"code": CLOCK})))


def export(editor, path, last):
    def fill(dialog):
        dialog.file.setText(str(path))
        for box, value in zip((*dialog.sides, dialog.last), (40, 30, last), strict=True):
            box.setValue(value)
        editor.click(on=dialog.go)

    editor.answering(fill, lambda: editor.press("F12"))


def outcome(editor):
    editor.settle()
    return editor.window.banners.open["export"].text.text()


def test_a_sequence_has_its_own_size_and_a_failure_is_told(clock, tmp_path):
    export(clock, tmp_path / "out" / "a.npy", 2)
    assert "a_0002.npy" in outcome(clock)
    assert np.array_equal(np.load(tmp_path / "out" / "a_0002.npy"), np.full((30, 40, 4), 2))
    export(clock, tmp_path / "a.ply", 0)
    assert "gives Image, not .ply" in outcome(clock)


def test_a_cancelled_video_leaves_no_file(clock, tmp_path):
    export(clock, tmp_path / "out" / "long.mp4", 1_000_000)
    job = clock.window.exports.job
    clock.until(lambda: "of 1000001 frames" in job.text.text())
    clock.click(on=job.button)
    assert outcome(clock) == "Cancelled" and not list((tmp_path / "out").iterdir())


def test_a_graph_leaves_with_its_assets_and_as_a_plan(launch, tmp_path):
    np.save(tmp_path / "grey.npy", np.full((4, 4, 3), 0.5, np.float32))
    graph = build(
        file=("image", {"path": tmp_path / "grey.npy"}), dark=("vignette", {}, {"image": "file"})
    )
    editor = launch(tidy(graph))
    (tmp_path / "gift").mkdir()
    editor.choose_file("export_plan", tmp_path / "gift")
    assert "Wrote" in outcome(editor)
    assert json.loads((tmp_path / "gift" / "plan.json").read_text())["steps"]
    editor.choose_file("save_with_assets", tmp_path / "gift" / "graph.json")
    assert "with its assets" in outcome(editor)
    (tmp_path / "grey.npy").unlink()
    assert read(passloom.load(tmp_path / "gift" / "graph.json")).shape[:2] == (4, 4)
