"""Input past a limit is refused with a line, also where memory is scarce."""

import json
import re
import resource
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

TRIANGLE = {"type": "mesh_file", "params": {"path": "box.obj"}}
GRAPHS = {
    "bytes": (" " * 40_000_000, "at most 32 MB"),
    "lists": ("[" + "[], " * 8_000_000 + "[]]", "must be an object"),
    "nesting": ("[" * 1_000_000, "nested"),
    "nodes": ({f"n{i}": {"type": "sun"} for i in range(20_001)}, "limit of 20,000"),
    "particles": ({"it": {"type": "particle_source", "params": {"spacing": 1e-4}}}, "4,000,000"),
    "particle file": (
        {"it": {"type": "particle_file", "params": {"path": "many.npy"}}},
        "4,000,000",
    ),
    "probes": (
        {
            "box": TRIANGLE,
            "it": {"type": "probe_grid", "params": {"spacing": 1e-4}, "inputs": {"scene": "box"}},
        },
        "32,768",
    ),
    "triangles": ({"it": {"type": "mesh_file", "params": {"path": "many.stl"}}}, "20,000,000"),
    "image": ({"it": {"type": "image", "params": {"path": "huge.png"}}}, "16,?384"),
    "device": ({"it": {"type": "image", "params": {"path": "/dev/zero"}}}, "zero"),
}


def sparse(path, header, size):
    with path.open("wb") as file:
        file.write(header)
        file.truncate(len(header) + size)


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    (folder / "box.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    np.lib.format.open_memmap(folder / "many.npy", "w+", "f4", (50_000_000, 3))
    sparse(folder / "many.stl", bytes(80) + struct.pack("<I", 30_000_000), 50 * 30_000_000)
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", 50_000, 50_000, 8, 2, 0, 0, 0))
    (folder / "huge.png").write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + header
        + png_chunk(b"IDAT", zlib.compress(bytes(99)))
        + png_chunk(b"IEND", b"")
    )
    return folder


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30, 2 * 2**30))


@pytest.mark.parametrize("name", GRAPHS)
def test_a_refusal_is_one_line_under_a_cap_of_2_gb(folder, name):
    content, said = GRAPHS[name]
    text = content if isinstance(content, str) else json.dumps({"format": 1, "nodes": content})
    (folder / "graph.json").write_text(text)
    command = [sys.executable, "-m", "passloom", "check", "graph.json"]
    done = subprocess.run(
        command, cwd=folder, preexec_fn=capped, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and len(done.stderr) < 400
    assert re.search(said, done.stderr)
