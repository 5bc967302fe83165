import json
import shutil
from contextlib import suppress
from pathlib import PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import passloom
from passloom import GraphError
from passloom.api.data import GRAPHS
from passloom.document import storage
from scenes import build, example

TEXT = (GRAPHS / "dam_break.json").read_text(encoding="utf-8")


def changed(*keys, to):
    tree = inner = json.loads(TEXT)
    for key in keys[:-1]:
        inner = inner[key]
    inner[keys[-1]] = to
    return json.dumps(tree)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_files_from_other_editors_open_alike(encoding):
    data = TEXT.replace("\n", "\r\n").encode(encoding)
    assert storage.loads(data, GRAPHS) == example("dam_break").document


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (TEXT[: len(TEXT) // 2], r"line \d+"),
        ("", "line 1"),
        ("[]", "must be an object"),
        ("{}", 'no "format"'),
        ("[" * 100_000, "nested"),
        ('{"format": 1, "fps": ' + "9" * 5000 + "}", "digits"),
        (
            '{"format": 1, "nodes": {"a": {"type": "sun"}, "a": {"type": "sun"}}}',
            "'a' stands twice",
        ),
        (changed("format", to=999), "format 999"),
        (changed("fps", to=0), "fps"),
        (changed("output", to="nowhere"), "output: unknown node 'nowhere'"),
        (changed("nodes", "blur", "parms", to={}), "did you mean 'params'"),
        (changed("nodes", "blur", "params", "rounds", to=[1]), r"node 'blur': rounds .* not \[1\]"),
        (changed("nodes", "blur", "inputs", "depth", to="camera"), "node 'blur'.*'camera'"),
        (changed("nodes", "blur", "inputs", "depth", to=["splat", "soften"]), "one wire"),
        (changed("nodes", "splat", "inputs", "camera", to=3), "address"),
        (changed("nodes", "blur", "inputs", "depth", to="tonemap"), "cycle .*'blur'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_names_itself_and_the_cause(tmp_path, text, said):
    path = tmp_path / "my graph.json"
    path.write_text(text)
    with pytest.raises(GraphError, match=f"my graph.json: .*{said}") as caught:
        passloom.load(path)
    assert len(str(caught.value)) < 400


def test_every_parameter_is_saved_and_a_missing_one_has_its_default(tmp_path):
    graph = passloom.Graph(
        storage.loads('{"format": 1, "nodes": {"é": {"type": "camera"}}}', tmp_path)
    )
    graph.save(tmp_path / "a.json")
    saved = json.loads((tmp_path / "a.json").read_bytes().decode("utf-8"))
    assert saved["nodes"]["é"]["params"].keys() >= {"position", "target", "fov"}


def test_an_unknown_node_and_a_missing_asset_survive_a_save(tmp_path):
    stranger = {
        "type": "from_a_plugin",
        "params": {"gain": [3]},
        "inputs": {"a": ["blur"], "b": "sun"},
    }
    tree = json.loads(changed("nodes", "extra", to=stranger))
    tree["nodes"]["tonemap"]["inputs"]["image"] = "extra.special"
    tree["nodes"]["sky"]["params"]["path"] = "gone/sky.hdr"
    (tmp_path / "a.json").write_text(json.dumps(tree))
    passloom.load(tmp_path / "a.json").save(tmp_path / "b.json")
    tree["nodes"]["extra"]["position"] = [0, 0]
    assert json.loads((tmp_path / "b.json").read_bytes()) == tree


def test_paths_follow_a_moved_folder_and_take_backslashes(tmp_path):
    (tmp_path / "old").mkdir()
    build(image=("image", {"path": tmp_path / "old/my art/é.png"})).save(tmp_path / "old/g.json")
    path = shutil.move(tmp_path / "old", tmp_path / "new") / "g.json"
    path.write_bytes(path.read_bytes().replace(b"my art/", b"my art\\\\"))
    assert passloom.load(path).get("image.path") == str(tmp_path / "new/my art/é.png")


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path, graph = tmp_path / "a.json", example("dam_break")
    path.write_text("old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    graph.set("blur.rounds", 5)
    with pytest.raises(GraphError, match=r"(?i)no space"):
        graph.save(path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path] and graph.modified


def places(tree, path=()):
    yield path
    for key in (
        tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ()
    ):
        yield from places(tree[key], (*path, key))


ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from(["blur", "=t", "keys"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["keys", "type", ""]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(st.sampled_from(list(places(json.loads(TEXT)))[1:]), ANY_JSON)
def test_any_value_anywhere_is_refused_or_survives_a_save(place, value):
    document = None
    with suppress(GraphError):
        document = storage.loads(changed(*place, to=value), GRAPHS)
    if document:
        text = storage.dumps(document, GRAPHS)
        assert storage.dumps(storage.loads(text, GRAPHS), GRAPHS) == text


def test_a_graph_names_no_server_but_its_own():
    local, shared = PureWindowsPath("C:/work"), PureWindowsPath("//studio/art/shot")
    assert storage.resolved("\\\\other\\x\\a.png", local) == local / "other/x/a.png"
    assert storage.resolved("//other/x/a.png", shared).drive == shared.drive
    assert storage.resolved("//studio/art/a.png", shared) == shared.parent / "a.png"
