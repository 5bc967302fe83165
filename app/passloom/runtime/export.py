"""Writing frames of an output to files."""

import re
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from passloom.api.images import Image
from passloom.document import validation
from passloom.files import images, particles, video
from passloom.ir.errors import PassloomError, quote, unknown
from passloom.runtime.renderer import Renderer, checked_address
from passloom.runtime.showing import Progress

if TYPE_CHECKING:
    from passloom.runtime.reading import Reading

SUFFIXES = tuple(
    dict.fromkeys(images.WRITE_SUFFIXES + video.WRITE_SUFFIXES + particles.WRITE_SUFFIXES)
)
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
    on_warning: Callable[[str, str], None] | None = None,
) -> Generator[Path, None, None]:
    """Write each frame and yield its file. Close the generator to cancel.

    Every file is written whole or not at all, so a video appears only after its last frame.
    `on_warning(node, text)` is called once for each thing that a node has to say.
    """
    address, suffix = checked_address(renderer.graph, address), path.suffix.lower()
    if suffix not in SUFFIXES:
        raise PassloomError(f"{path}: {unknown('file type', suffix, SUFFIXES)}")
    kind = validation.source_type(renderer.graph.document, address) or Image
    exact = suffix in _EXACT_SUFFIXES and (suffix != ".exr" or issubclass(kind, Image))

    def readings() -> Iterator[tuple[int, "Reading"]]:
        said: set[tuple[str, str]] = set()
        for frame in [frames] if isinstance(frames, int) else frames:
            got = renderer.reading(address, frame, as_picture=not exact, on_progress=on_progress)
            for warning in ((id, text) for id, texts in got.warnings.items() for text in texts):
                if on_warning and warning not in said:
                    said.add(warning)
                    on_warning(*warning)
            yield frame, got

    if suffix in video.WRITE_SUFFIXES:
        path.parent.mkdir(parents=True, exist_ok=True)
        with video.writing_video(path, renderer.graph.document.fps) as add:
            for _, got in readings():
                add(got.content, _is_display(got))
                yield path
        return
    alone = isinstance(frames, int) and "#" not in path.stem
    for frame, got in readings():
        target = path if alone else numbered(path, frame)
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(got.content, np.ndarray) and suffix in images.WRITE_SUFFIXES:
            images.write_image(target, got.content, display=_is_display(got))
        elif hasattr(got.content, "positions") and suffix in particles.WRITE_SUFFIXES:
            moving = None if suffix == ".npy" else getattr(got.content, "velocities", None)
            particles.write_points(target, got.content.positions, moving)
        else:
            hint = f"; name a channel, such as {address}.depth" if kind.channels else ""
            raise PassloomError(f"{quote(address)} gives {kind.__name__}, not {suffix} data{hint}")
        yield target


def _is_display(reading: "Reading") -> bool:
    return isinstance(reading.port, Image) and reading.port.display
