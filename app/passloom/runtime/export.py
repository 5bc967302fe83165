"""Writing frames of an output to files."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from passloom.api.images import Image
from passloom.document import validation
from passloom.files import images, particles
from passloom.ir.errors import PassloomError, quote, unknown
from passloom.runtime.renderer import Renderer, checked_address
from passloom.runtime.showing import Progress

SUFFIXES = tuple(dict.fromkeys(images.WRITE_SUFFIXES + particles.WRITE_SUFFIXES))
#: These hold any numbers. The others hold a picture, so depth or normals go as their preview.
_EXACT_SUFFIXES = (".exr", ".npy", *particles.WRITE_SUFFIXES)


def numbered(path: Path, frame: int) -> Path:
    """The file for a frame: its number replaces the name's last run of #, or follows the name."""
    stem = path.stem if "#" in path.stem else path.stem + "_####"
    return path.with_stem(re.sub(r"#+(?=[^#]*$)", lambda run: f"{frame:0{len(run[0])}}", stem))


def export(
    renderer: Renderer,
    address: str | None,
    frames: int | range,
    path: Path,
    on_progress: Callable[[Progress], None] | None = None,
) -> Iterator[Path]:
    """Write each frame and yield its file. Every file is written whole or not at all."""
    address, suffix = checked_address(renderer.graph, address), path.suffix.lower()
    if suffix not in SUFFIXES:
        raise PassloomError(f"{path}: {unknown('file type', suffix, SUFFIXES)}")
    kind = validation.source_type(renderer.graph.document, address) or Image
    exact = suffix in _EXACT_SUFFIXES and (suffix != ".exr" or issubclass(kind, Image))
    for frame in [frames] if isinstance(frames, int) else frames:
        got = renderer.reading(address, frame, as_picture=not exact, on_progress=on_progress)
        alone = isinstance(frames, int) and "#" not in path.stem
        target = path if alone else numbered(path, frame)
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(got.content, np.ndarray) and suffix in images.WRITE_SUFFIXES:
            display = isinstance(got.port, Image) and got.port.display
            images.write_image(target, got.content, display=display)
        elif hasattr(got.content, "positions") and suffix in particles.WRITE_SUFFIXES:
            moving = None if suffix == ".npy" else getattr(got.content, "velocities", None)
            particles.write_points(target, got.content.positions, moving)
        else:
            hint = f"; name a channel, such as {address}.depth" if kind.channels else ""
            raise PassloomError(f"{quote(address)} gives {kind.__name__}, not {suffix} data{hint}")
        yield target
