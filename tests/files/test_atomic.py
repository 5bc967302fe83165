import os
import subprocess
import sys

import pytest

from passloom.files import FileError
from passloom.files.atomic import replacing


def test_writes_through_a_link_and_keeps_the_mode(tmp_path):
    target, link = tmp_path / "real", tmp_path / "link.json"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    with replacing(link) as temporary:
        temporary.write_text("new")
        assert temporary.suffix == ".json"
        assert target.read_text() == "old"
    assert link.is_symlink()
    assert target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o640


def test_a_new_file_has_the_usual_mode(tmp_path):
    (tmp_path / "plain").touch()
    with replacing(tmp_path / "new"):
        pass
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_ctrl_c_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "graph.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_errors_name_the_file_and_the_cause(tmp_path):
    with pytest.raises(FileError, match=r"a\.png: .*no such"), replacing(tmp_path / "no" / "a.png"):
        pass
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(FileError, match="not a regular file"), replacing(tmp_path / "pipe"):
        pass


def test_importing_loads_no_heavy_library():
    program = (
        "import sys, passloom; before = set(sys.modules);"
        "from passloom.files import atomic; assert 'numpy' not in set(sys.modules) - before;"
        "from passloom.files import images, meshes, particles;"
        "assert not {'scipy', 'trimesh', 'PIL', 'OpenImageIO'} & (set(sys.modules) - before)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
