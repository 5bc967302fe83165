"""Python nodes from files and entry points."""

import json

import pytest

from passloom.api import catalog as catalogs
from passloom.cli import main

NODE = '''
from passloom.api import Builder, Image, node

@node("same")
def same(g: Builder, image: Image) -> Image:
    """The same."""
    return image
'''


@pytest.fixture(autouse=True)
def own_catalog(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    catalogs.catalog.cache_clear()
    yield
    catalogs.catalog.cache_clear()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\n1 / 0", "bad.py, line 2: ZeroDivisionError"),
        ("def", "line 1"),
        ("raise SystemExit(3)", "SystemExit"),
        (NODE.replace('"same"', '"tonemap"'), "'tonemap' is declared twice"),
        (None, "FileNotFoundError"),
    ],
)
def test_a_broken_plugin_is_reported_and_the_rest_works(tmp_path, capsys, text, said):
    (tmp_path / "good.py").write_text(NODE)
    if text:
        (tmp_path / "bad.py").write_text(text)
    assert main(["nodes", "same", "--plugin", "bad.py", "--plugin", "good.py"]) == 0
    assert said in capsys.readouterr().err


def test_entry_points(tmp_path, monkeypatch):
    info = tmp_path / "mine-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[passloom.nodes]\na = my_nodes\nb = my_lost_nodes\n")
    (tmp_path / "my_nodes.py").write_text(NODE)
    monkeypatch.syspath_prepend(tmp_path)
    assert {"same", "tonemap"} <= catalogs.catalog().types.keys()
    assert any("my_lost_nodes" in problem for problem in catalogs.catalog().problems)


def test_a_graph_loads_no_python(tmp_path, monkeypatch):
    (tmp_path / "trap.py").write_text("open('ran', 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    nodes = {"a": {"type": "trap"}, "b": {"type": "shader", "params": {"path": "trap.py"}}}
    (tmp_path / "graph.json").write_text(json.dumps({"format": 1, "nodes": nodes}))
    assert main(["check", "graph.json"]) == 1
    assert {path.name for path in tmp_path.iterdir()} == {"trap.py", "graph.json"}
