from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from editor.driver import tidy
from scenes import build


def test_keys_are_set_eased_moved_and_removed(launch):
    editor = launch(tidy(build(noise=("noise",), light=("exposure", {}, {"image": "noise"}))))
    rows, graph = editor.window.timeline.rows, editor.workspace.graph

    def keys():
        return [(key.frame, key.value, key.ease) for key in graph.get("light.stops").keys]

    def on(frame):
        return rows.point_of("light.stops", frame).toPoint()

    field = editor.field("light", "stops")
    assert not rows.isVisible()
    editor.click(on=editor.window.properties.page.keys["stops"])
    QApplication.processEvents()
    editor.click(on(200), on=rows)
    editor.enter("light", "stops", "4")
    QApplication.sendEvent(rows, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, on(0), QPoint()))
    editor.pick("Linear")
    assert keys() == [(0, 0, "linear"), (200, 4, "smooth")]
    editor.drag(on(200), on(400), on=rows)
    editor.click(on(100), on=rows)
    assert field.value == 1 and not rows.grab().isNull()
    editor.press("Ctrl+Z")
    assert keys()[1][0] == 200
    for frame in (0, 200):
        editor.click(on(frame), on=rows)
        QTest.keyClick(rows, Qt.Key.Key_Delete)
    assert graph.get("light.stops") == 4 and not rows.isVisible()


def test_orbiting_a_keyframed_camera_sets_a_key(editor):
    editor.field("camera", "position")
    editor.click(on=editor.window.properties.page.keys["position"])
    editor.press("Right")
    editor.drag(QPoint(20, 40), QPoint(60, 40), on=editor.window.viewport)
    assert [key.frame for key in editor.workspace.graph.get("camera.position").keys] == [0, 1]
