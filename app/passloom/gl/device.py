"""Drawing, reading back and timing."""

import ctypes
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from OpenGL import GL

from passloom.gl.memory import GpuBuffer, GpuTexture, Pool, check_errors, layout_of
from passloom.gl.programs import Program
from passloom.ir.errors import PassloomError, quote
from passloom.ir.passes import Blend, Call, Source
from passloom.ir.resources import FORMATS, Filter, Resource, Storage, Texture, Wrap

MAX_PROGRAMS = 512

_PRIMITIVES = {
    "triangles": GL.GL_TRIANGLES,
    "points": GL.GL_POINTS,
    "lines": GL.GL_LINES,
    "strip": GL.GL_TRIANGLE_STRIP,
}
_BLENDS = {
    "add": (GL.GL_FUNC_ADD, GL.GL_ONE, GL.GL_ONE),
    "alpha": (GL.GL_FUNC_ADD, GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA),
    "min": (GL.GL_MIN, GL.GL_ONE, GL.GL_ONE),
    "max": (GL.GL_MAX, GL.GL_ONE, GL.GL_ONE),
}
_FILTERS = {
    "nearest": (GL.GL_NEAREST, GL.GL_NEAREST),
    "linear": (GL.GL_LINEAR, GL.GL_LINEAR),
    "mipmap": (GL.GL_LINEAR_MIPMAP_LINEAR, GL.GL_LINEAR),
}
_WRAPS = {
    "clamp": (GL.GL_CLAMP_TO_EDGE, GL.GL_CLAMP_TO_EDGE),
    "repeat": (GL.GL_REPEAT, GL.GL_REPEAT),
    "mirror": (GL.GL_MIRRORED_REPEAT, GL.GL_MIRRORED_REPEAT),
    "repeat_x": (GL.GL_REPEAT, GL.GL_CLAMP_TO_EDGE),
}
_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software")


@dataclass(frozen=True)
class Driver:
    vendor: str
    renderer: str
    version: str

    @property
    def software(self) -> bool:
        return any(name in self.renderer.lower() for name in _SOFTWARE)


@dataclass(frozen=True)
class Drawing:
    """A step that draws, ready to run. Uniforms and calls still hold handles."""

    vertex: Source
    fragment: Source
    writes: Sequence[Texture]
    uniforms: Mapping[str, Any]
    calls: Sequence[Call] = (Call(),)
    blend: Blend = "none"
    clear: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    mask: Texture | None = None


class Device:
    """Needs a current context. Between draws, blending, culling and the depth test are off."""

    def __init__(self) -> None:
        names = (GL.GL_VENDOR, GL.GL_RENDERER, GL.GL_VERSION)
        self.driver = Driver(*(GL.glGetString(name).decode() for name in names))
        self.pool = Pool()
        #: How many shaders were compiled, and how many passes drawn.
        self.compiles = self.draws = 0
        self._programs: OrderedDict[tuple[object, ...], Program | str] = OrderedDict()
        self._samplers: dict[tuple[Filter, Wrap], int] = {}
        GL.glBindVertexArray(GL.glGenVertexArrays(1))
        GL.glEnable(GL.GL_PROGRAM_POINT_SIZE)

    def draw(self, drawing: Drawing, contents: Mapping[str, Any]) -> list[GpuTexture]:
        """Draw into new textures. `contents` has what the handles stand for, by their id."""
        names = tuple(write.name for write in drawing.writes if write.format != "depth")
        program = self._program(drawing.vertex, drawing.fragment, names)
        made = [self.pool.texture(write.storage) for write in drawing.writes]
        colours = [texture for texture in made if texture.storage.format != "depth"]
        depth = next((texture for texture in made if texture.storage.format == "depth"), None)
        mask = contents[drawing.mask.id] if drawing.mask else None
        size = drawing.writes[0].size
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.pool.framebuffer(colours, depth or mask))
        GL.glUseProgram(program.id)
        stateful = depth or mask or drawing.blend != "none"
        try:
            # A lone full-screen triangle leaves no pixel as it was, unless it discards some.
            if stateful or drawing.calls != (Call(),) or drawing.fragment.discards:
                self._prepare(drawing, tested=bool(depth), masked=bool(mask))
            for call in drawing.calls:
                x, y, width, height = call.viewport or (0, 0, *size)
                GL.glViewport(x, y, width, height)
                uniforms = {"resolution": (width, height), **drawing.uniforms, **call.uniforms}
                self._bind(program, uniforms, contents)
                self._call(program, call, contents)
        finally:
            if stateful:
                GL.glDisable(GL.GL_BLEND)
                GL.glDisable(GL.GL_DEPTH_TEST)
        for texture in made:
            if texture.storage.mipmaps:
                GL.glBindTexture(GL.GL_TEXTURE_2D, texture.id)
                GL.glGenerateMipmap(GL.GL_TEXTURE_2D)
        check_errors()
        self.draws += 1
        return made

    def _prepare(self, drawing: Drawing, *, tested: bool, masked: bool) -> None:
        GL.glClearColor(*drawing.clear)
        GL.glDepthMask(tested)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | (GL.GL_DEPTH_BUFFER_BIT if tested else 0))
        if tested or masked:
            # The full-screen triangle lies on the far plane, behind whatever the mask's pass drew.
            GL.glEnable(GL.GL_DEPTH_TEST)
            GL.glDepthFunc(GL.GL_LESS if tested else GL.GL_GREATER)
        if drawing.blend != "none":
            equation, source, target = _BLENDS[drawing.blend]
            GL.glEnable(GL.GL_BLEND)
            GL.glBlendEquation(equation)
            GL.glBlendFuncSeparate(source, target, GL.GL_ONE, target)

    def _bind(
        self, program: Program, uniforms: dict[str, Any], contents: Mapping[str, Any]
    ) -> None:
        for name, unit, target in program.samplers:
            texture = uniforms.get(name)
            if not isinstance(texture, Texture):
                raise PassloomError(f"the sampler {quote(name)} has no texture")
            GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
            GL.glBindTexture(target, contents[texture.id].id)
            GL.glBindSampler(unit, self._sampler(texture.filter, texture.wrap))
        for index, name in enumerate(program.blocks):
            if name not in uniforms:
                raise PassloomError(f"the uniform block {quote(name)} has no buffer")
            GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, index, contents[uniforms[name].id].id)
        program.set_uniforms(uniforms, contents)

    def _call(self, program: Program, call: Call, contents: Mapping[str, Any]) -> None:
        if call == Call():
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
            return
        handles: dict[str, Resource] = {**call.attributes, **call.instances}
        if missing := program.attributes.keys() - handles.keys():
            raise PassloomError(f"there is no vertex input {quote(min(missing))}")
        buffers: dict[str, GpuBuffer] = {name: contents[h.id] for name, h in handles.items()}
        for name, location in program.attributes.items():
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffers[name].id)
            GL.glEnableVertexAttribArray(location)
            GL.glVertexAttribPointer(location, buffers[name].columns, GL.GL_FLOAT, False, 0, None)
            GL.glVertexAttribDivisor(location, int(name in call.instances))
        copies = min((buffers[name].rows for name in call.instances), default=1)
        rows = min((buffers[name].rows for name in call.attributes), default=3)
        if call.cull_back:
            GL.glEnable(GL.GL_CULL_FACE)
        primitive = _PRIMITIVES[call.primitive]
        if call.indices:
            indices = contents[call.indices.id]
            GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, indices.id)
            count = indices.size if call.vertices is None else call.vertices
            GL.glDrawElementsInstanced(primitive, count, GL.GL_UNSIGNED_INT, None, copies)
        else:
            count = rows if call.vertices is None else call.vertices
            GL.glDrawArraysInstanced(primitive, 0, count, copies)
        GL.glDisable(GL.GL_CULL_FACE)
        for location in program.attributes.values():
            GL.glDisableVertexAttribArray(location)

    def _program(self, vertex: Source, fragment: Source, outputs: tuple[str, ...]) -> Program:
        key = (vertex.text, fragment.text, outputs)
        program = self._programs.get(key)
        if program is None:
            self.compiles += 1
            try:
                program = Program(vertex, fragment, outputs)
            except PassloomError as error:
                program = str(error)
            self._programs[key] = program
            if len(self._programs) > MAX_PROGRAMS:
                oldest = self._programs.popitem(last=False)[1]
                if isinstance(oldest, Program):
                    oldest.delete()
        self._programs.move_to_end(key)
        if isinstance(program, str):
            raise PassloomError(program)
        return program

    def _sampler(self, filter: Filter, wrap: Wrap) -> int:
        if (filter, wrap) not in self._samplers:
            id = self._samplers[filter, wrap] = int(GL.glGenSamplers(1))
            names = [GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER]
            names += [GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T, GL.GL_TEXTURE_WRAP_R]
            values = (*_FILTERS[filter], *_WRAPS[wrap], _WRAPS[wrap][1])
            for name, value in zip(names, values, strict=True):
                GL.glSamplerParameteri(id, name, value)
        return self._samplers[filter, wrap]

    def read(self, texture: GpuTexture, raw: bool) -> np.ndarray:
        (width, height), format = texture.storage.size, texture.storage.format
        texels = np.empty((height, width, FORMATS[format][0]), np.uint8 if raw else np.float32)
        colours, depth = ([], texture) if format == "depth" else ([texture], None)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.pool.framebuffer(colours, depth))
        kind = GL.GL_UNSIGNED_BYTE if raw else GL.GL_FLOAT
        GL.glReadPixels(0, 0, width, height, layout_of(format), kind, texels)
        check_errors()
        return texels

    def converted(self, texture: GpuTexture | None, storage: Storage) -> GpuTexture:
        """The texture in another size or format; zeros if there is none."""
        if texture and texture.storage == storage:
            return texture
        result = self.pool.texture(storage)
        source = self.pool.framebuffer([texture], None) if texture else 0
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.pool.framebuffer([result], None))
        if texture:
            GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, source)
            boxes: Any = (0, 0, *texture.storage.size, 0, 0, *storage.size)
            GL.glBlitFramebuffer(*boxes, GL.GL_COLOR_BUFFER_BIT, GL.GL_LINEAR)  # type: ignore[call-arg]
        else:
            GL.glClearColor(0, 0, 0, 0)
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        return result

    def finish(self) -> None:
        GL.glFinish()

    def timed(self, work: Callable[[], object], *, on_gpu: bool) -> float:
        """The seconds that the work takes to complete. Software renderers' timer queries lie."""
        GL.glFinish()
        if not on_gpu or self.driver.software:
            start = time.perf_counter()
            work()
            GL.glFinish()
            return time.perf_counter() - start
        query, nanoseconds = int(np.ravel(GL.glGenQueries(1))[0]), ctypes.c_uint64()
        GL.glBeginQuery(GL.GL_TIME_ELAPSED, query)
        try:
            work()
        finally:
            GL.glEndQuery(GL.GL_TIME_ELAPSED)
            GL.glGetQueryObjectui64v(query, GL.GL_QUERY_RESULT, ctypes.byref(nanoseconds))
            GL.glDeleteQueries(1, [query])
        return nanoseconds.value * 1e-9
