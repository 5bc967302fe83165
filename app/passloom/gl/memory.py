"""Textures and buffers. A dropped texture goes back to the pool, which is how memory is shared."""

from collections import defaultdict
from math import prod
from typing import Any

import numpy as np
from OpenGL import GL

from passloom.ir.errors import PassloomError
from passloom.ir.resources import FORMATS, Format, Storage

#: Idle textures are deleted after this many requests, or at once past this many bytes.
IDLE_REQUESTS = 12
IDLE_BYTES = 512 * 2**20

_INTERNAL: dict[Format, int] = {
    "r8": GL.GL_R8,
    "rgba8": GL.GL_RGBA8,
    "srgba8": GL.GL_SRGB8_ALPHA8,
    "r16f": GL.GL_R16F,
    "rg16f": GL.GL_RG16F,
    "rgba16f": GL.GL_RGBA16F,
    "r32f": GL.GL_R32F,
    "rg32f": GL.GL_RG32F,
    "rgba32f": GL.GL_RGBA32F,
    "depth": GL.GL_DEPTH_COMPONENT32F,
}
#: A software renderer converts half floats in code, and reads and writes whole ones about twice as
#: fast. So there, textures of up to this many texels get the wider format.
_WIDENED: dict[Format, Format] = {"r16f": "r32f", "rg16f": "rg32f", "rgba16f": "rgba32f"}
_MOST_WIDENED_TEXELS = 2560 * 1440
_LAYOUTS = {1: GL.GL_RED, 2: GL.GL_RG, 3: GL.GL_RGB, 4: GL.GL_RGBA}


def layout_of(format: Format) -> int:
    return int(GL.GL_DEPTH_COMPONENT if format == "depth" else _LAYOUTS[FORMATS[format][0]])


def check_errors() -> None:
    error = GL.glGetError()
    if error == GL.GL_OUT_OF_MEMORY:
        raise PassloomError("the graphics driver is out of memory")
    if error:
        raise PassloomError(f"OpenGL error 0x{error:04x}")


class GpuTexture:
    """The use of a texture, until the last reference to this object goes."""

    __slots__ = ("__weakref__", "id", "pool", "storage")

    def __init__(self, pool: "Pool", id: int, storage: Storage) -> None:
        self.pool, self.id, self.storage = pool, id, storage

    @property
    def nbytes(self) -> int:
        return self.pool.held_as(self.storage).nbytes

    def __del__(self) -> None:
        # No GL call: the collector may run on any thread.
        self.pool.idle[self.storage].append((self.id, self.pool.clock))


class GpuBuffer:
    def __init__(self, pool: "Pool", array: np.ndarray) -> None:
        self.pool, self.id = pool, int(GL.glGenBuffers(1))
        self.rows, self.size, self.nbytes = len(array), array.size, array.nbytes
        self.columns = array.shape[1] if array.ndim > 1 else 1
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.id)
        GL.glBufferData(
            GL.GL_ARRAY_BUFFER, array.nbytes, array if array.size else None, GL.GL_STATIC_DRAW
        )

    def __del__(self) -> None:
        self.pool.dead_buffers.append(self.id)


class Pool:
    def __init__(self, *, software: bool) -> None:
        self.clock = 0
        self._software = software
        self.idle: dict[Storage, list[tuple[int, int]]] = defaultdict(list)
        self.dead_buffers: list[int] = []
        #: Every texture that exists, in use or idle.
        self.textures: dict[int, Storage] = {}
        self._framebuffers: dict[tuple[int, ...], int] = {}
        self._max_side = int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE))
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, 1)

    def held_as(self, storage: Storage) -> Storage:
        widen = self._software and prod(storage.size) <= _MOST_WIDENED_TEXELS
        return (
            storage._replace(format=_WIDENED.get(storage.format, storage.format))
            if widen
            else storage
        )

    def texture(self, storage: Storage) -> GpuTexture:
        """A texture of undefined content."""
        idle = self.idle.get(storage)
        if idle:
            return GpuTexture(self, idle.pop()[0], storage)
        if max(storage.size) > self._max_side:
            raise PassloomError(f"this driver's textures are at most {self._max_side} a side")
        id = int(GL.glGenTextures(1))
        target = _target(storage)
        GL.glBindTexture(target, id)
        define: Any = GL.glTexImage3D if len(storage.size) == 3 else GL.glTexImage2D
        internal, layout = _INTERNAL[self.held_as(storage).format], layout_of(storage.format)
        define(target, 0, internal, *storage.size, 0, layout, GL.GL_FLOAT, None)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MAX_LEVEL, 1000 if storage.mipmaps else 0)
        try:
            check_errors()
        except PassloomError:
            GL.glDeleteTextures([id])
            raise
        self.textures[id] = storage
        return GpuTexture(self, id, storage)

    def upload(self, array: Any, format: Format, mipmaps: bool) -> GpuTexture:
        array = np.asarray(array)
        array = np.ascontiguousarray(array, np.uint8 if array.dtype == np.uint8 else np.float32)
        array = array[..., None] if array.ndim == 2 else array
        texture = self.texture(Storage(array.shape[-2::-1], format, mipmaps))
        size, target = texture.storage.size, _target(texture.storage)
        kind = GL.GL_UNSIGNED_BYTE if array.dtype == np.uint8 else GL.GL_FLOAT
        fill: Any = GL.glTexSubImage3D if len(size) == 3 else GL.glTexSubImage2D
        GL.glBindTexture(target, texture.id)
        fill(target, 0, *[0] * len(size), *size, _LAYOUTS[array.shape[-1]], kind, array)
        if mipmaps:
            GL.glGenerateMipmap(target)
        check_errors()
        return texture

    def buffer(self, array: Any) -> GpuBuffer:
        whole = np.asarray(array).dtype.kind in "iu"
        buffer = GpuBuffer(self, np.ascontiguousarray(array, np.uint32 if whole else np.float32))
        check_errors()
        return buffer

    def framebuffer(self, colours: list[GpuTexture], depth: GpuTexture | None) -> int:
        """A framebuffer with these attachments. It may be left bound."""
        key = (*[texture.id for texture in colours], depth.id if depth else 0)
        if key not in self._framebuffers:
            id = self._framebuffers[key] = int(GL.glGenFramebuffers(1))
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, id)
            points = [GL.GL_COLOR_ATTACHMENT0 + index for index in range(len(colours))]
            for point, texture in zip([*points, GL.GL_DEPTH_ATTACHMENT], key, strict=True):
                GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, point, GL.GL_TEXTURE_2D, texture, 0)
            GL.glDrawBuffers(max(len(points), 1), points or [GL.GL_NONE])
            GL.glReadBuffer(points[0] if points else GL.GL_NONE)
        return self._framebuffers[key]

    def tidy(self) -> None:
        """Delete what has not been wanted for a while. Call it between requests."""
        self.clock += 1
        while self.dead_buffers:
            GL.glDeleteBuffers(1, [self.dead_buffers.pop()])
        idle = [(when, id, kind) for kind, ids in list(self.idle.items()) for id, when in ids]
        spare = IDLE_BYTES
        for when, id, storage in sorted(idle, key=lambda each: -each[0]):
            spare -= self.held_as(storage).nbytes
            if spare < 0 or self.clock - when > IDLE_REQUESTS:
                self._delete(id, when, storage)

    def _delete(self, id: int, when: int, storage: Storage) -> None:
        self.idle[storage].remove((id, when))
        if not self.idle[storage]:
            del self.idle[storage]
        for key in [key for key in self._framebuffers if id in key]:
            GL.glDeleteFramebuffers(1, [self._framebuffers.pop(key)])
        GL.glDeleteTextures([id])
        del self.textures[id]

    @property
    def object_count(self) -> int:
        return len(self.textures) + len(self._framebuffers)


def _target(storage: Storage) -> int:
    return int(GL.GL_TEXTURE_3D if len(storage.size) == 3 else GL.GL_TEXTURE_2D)
