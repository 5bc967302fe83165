"""SIMD values for numba kernels, as portable LLVM vectors.

LLVM does not vectorise a loop over a neighbour list well, because it cannot see that a gather of
whole records is a few loads and a transposition. These types say so. `Lanes` is one float32 for
each particle of a block, and `Vectors` is an x, y and z for each. Both take `+ - * /`, with each
other and with plain numbers. Records are the rows of an (n, 4) float32 array. Nothing here checks
bounds.
"""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

LANES = 4
"""Particles in a block. It equals the length of a record, so gathers are square transpositions."""
SCAN = 8
"""Candidates that the neighbour search tests at once."""

Lanes = Any
Vectors = Any

# Kernels allocate nothing, so they can do without numba's reference counting, which is atomic.
kernel = njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
inline = njit(
    error_model="numpy",
    _nrt=False,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
    forceinline=True,
)

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_LANES = ir.VectorType(_FLOAT, LANES)
_RECORD = ir.VectorType(_FLOAT, 4)
# Fused multiply-adds and one-instruction minima, but no reordering of sums.
_FLAGS = ("contract", "nnan", "nsz")


class _SimdType(types.Type):
    def __init__(self, components: int) -> None:
        self.components = components
        super().__init__(f"Simd{components}x{LANES}")


@register_model(_SimdType)
class _SimdModel(models.PrimitiveModel):
    def __init__(self, manager: Any, simd: _SimdType) -> None:
        super().__init__(manager, simd, ir.ArrayType(_LANES, simd.components))


_lanes, _vectors, _sums = _SimdType(1), _SimdType(3), _SimdType(LANES)
_records = types.Tuple((_vectors, _lanes))


def _shuffle(builder: Any, a: Any, b: Any, picks: Sequence[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT, len(picks)), list(picks)))


def _splat(builder: Any, value: Any, width: int = LANES) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INT(0))
    return _shuffle(builder, first, first, [0] * width)


def _unpack(context: Any, builder: Any, kind: Any, value: Any, count: int) -> list[Any]:
    """The LLVM vectors of a value, repeated to `count` if it has only one."""
    if isinstance(kind, _SimdType):
        parts = cgutils.unpack_tuple(builder, value, kind.components)
    else:
        parts = [_splat(builder, context.cast(builder, value, kind, types.float32))]
    return parts * (count // len(parts))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, unit: Any) -> Any:
    """A pointer to a `unit` that starts at an element of a contiguous array."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), unit.as_pointer())


def _call(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any, flags: Sequence[str]) -> Any:
        kind = ir.FunctionType(_LANES, [_LANES] * len(values))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
        return builder.call(function, values, fastmath=flags)

    return emit


def _define(function: Any, emit: Callable[..., Any]) -> None:
    """Make a binary function work on each lane and component."""

    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, args: Any, _: Any) -> Any:
            simd = [arg.components for arg in args if isinstance(arg, _SimdType)]
            return _SimdType(max(simd))(*args) if simd and len(args) == 2 else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = signature.return_type.components
        a, b = (_unpack(context, builder, signature.args[k], args[k], count) for k in (0, 1))
        parts = [emit(builder, a[k], b[k], flags=_FLAGS) for k in range(count)]
        return cgutils.pack_array(builder, parts)

    for pair in (_SimdType, _SimdType), (_SimdType, types.Number), (types.Number, _SimdType):
        lower_builtin(function, *pair)(lower)


def minimum(a: Any, b: Any) -> Any:
    """The smaller value in each lane."""
    raise NotImplementedError("only for kernels")


def maximum(a: Any, b: Any) -> Any:
    """The larger value in each lane."""
    raise NotImplementedError("only for kernels")


for _name in "add", "sub", "mul", "truediv":
    for _prefix in "", "i":
        _define(getattr(operator, _prefix + _name), getattr(ir.IRBuilder, "f" + _name[-3:]))
_define(minimum, _call("minnum"))
_define(maximum, _call("maxnum"))


@intrinsic
def lanes(_: Any, value: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return cgutils.pack_array(builder, _unpack(context, builder, value, args[0], 1))

    return _lanes(value), emit


@intrinsic
def vectors(_: Any, x: Any, y: Any, z: Any) -> Any:
    """Join three numbers or `Lanes`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(signature.args, args, strict=True)
        return cgutils.pack_array(builder, [_unpack(context, builder, *p, 1)[0] for p in pairs])

    return _vectors(x, y, z), emit


@intrinsic
def components(_: Any, value: Any) -> Any:
    """The x, y and z of `Vectors`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        parts = _unpack(context, builder, value, args[0], 3)
        return cgutils.pack_array(builder, [cgutils.pack_array(builder, [p]) for p in parts])

    return types.UniTuple(_lanes, 3)(value), emit


@intrinsic
def _halve_exponent(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.extract_value(args[0], 0), ir.VectorType(_INT, LANES))
        half = builder.lshr(bits, _splat(builder, _INT(1)))
        guess = builder.sub(_splat(builder, _INT(0x5F0B3800)), half)
        return cgutils.pack_array(builder, [builder.bitcast(guess, _LANES)])

    return _lanes(value), emit


@inline
def inverse_root(x: Lanes) -> Lanes:
    """1 / sqrt(x) within 0.1%, and finite at 0: a guess from the bits and one Newton step.

    The guess is 2^(-1/3) of the answer, which takes the factor of a half out of the step. Both
    constants are fitted for the least worst error.
    """
    guess = _halve_exponent(x)
    return guess * (1.89100 - x * guess * guess)


@inline
def uniform(xyz: Any) -> Vectors:
    """The same vector in every lane."""
    return vectors(xyz[0], xyz[1], xyz[2])


@inline
def dot(a: Vectors, b: Vectors) -> Lanes:
    x, y, z = components(a * b)
    return x + y + z


@inline
def cross(a: Vectors, b: Vectors) -> Vectors:
    ax, ay, az = components(a)
    bx, by, bz = components(b)
    return vectors(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """`Lanes` from consecutive floats."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = _address(context, builder, array, args[0], args[1], _LANES)
        return cgutils.pack_array(builder, [builder.load(address, align=4)])

    return _lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """`Lanes` to consecutive floats."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1], _LANES)
        builder.store(builder.extract_value(args[2], 0), address, align=4)

    return types.void(array, types.intp, _lanes), emit


def _transpose(builder: Any, rows: Sequence[Any]) -> list[Any]:
    """Transpose four vectors of four, in the two rounds of shuffles that SSE and NEON have."""
    a, b, c, d = rows
    pairs = [
        (_shuffle(builder, a, b, picks), _shuffle(builder, c, d, picks))
        for picks in ([0, 4, 1, 5], [2, 6, 3, 7])
    ]
    return [_shuffle(builder, *p, picks) for p in pairs for picks in ([0, 1, 4, 5], [2, 3, 6, 7])]


def _record_address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    return _address(context, builder, kind, array, builder.mul(row, row.type(4)), _RECORD)


def _load_records(context: Any, builder: Any, kind: Any, array: Any, rows: Any) -> list[Any]:
    return [builder.load(_record_address(context, builder, kind, array, r), align=4) for r in rows]


def _gather_records(context: Any, builder: Any, kinds: Any, args: Any) -> list[Any]:
    """Load records, given their array, an array of indices and a place in it."""
    first = _address(context, builder, kinds[1], args[1], args[2], _INT)
    rows = [builder.load(builder.gep(first, [_INT(lane)])) for lane in range(LANES)]
    rows = [builder.zext(row, args[2].type) for row in rows]
    return _load_records(context, builder, kinds[0], args[0], rows)


def _split(context: Any, builder: Any, records: Sequence[Any]) -> Any:
    *xyz, w = _transpose(builder, records)
    fields = [cgutils.pack_array(builder, xyz), cgutils.pack_array(builder, [w])]
    return context.make_tuple(builder, _records, fields)


@intrinsic
def read(_: Any, records: Any, first: Any) -> Any:
    """Consecutive records, as `Vectors` and the `Lanes` of their fourth column."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        rows = [builder.add(args[1], args[1].type(lane)) for lane in range(LANES)]
        return _split(context, builder, _load_records(context, builder, records, args[0], rows))

    return _records(records, types.intp), emit


@intrinsic
def gather(_: Any, records: Any, indices: Any, start: Any) -> Any:
    """As `read`, for the records named by consecutive uint32 indices."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _split(context, builder, _gather_records(context, builder, signature.args, args))

    return _records(records, indices, types.intp), emit


@intrinsic
def no_sums(_: Any) -> Any:
    """A record of zeros for each lane, for `add_records`."""
    return _sums(), lambda context, *_: context.get_constant_null(_sums)


@intrinsic
def add_records(_: Any, records: Any, indices: Any, start: Any, weights: Any, sums: Any) -> Any:
    """Add the records that `gather` would read, times weights: one multiply-add for each."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        factors, totals = builder.extract_value(args[3], 0), cgutils.unpack_tuple(builder, args[4])
        for lane, record in enumerate(_gather_records(context, builder, signature.args, args)):
            term = builder.fmul(
                record, _shuffle(builder, factors, factors, [lane] * 4), flags=_FLAGS
            )
            totals[lane] = builder.fadd(totals[lane], term, flags=_FLAGS)
        return cgutils.pack_array(builder, totals)

    return _sums(records, indices, types.intp, _lanes, _sums), emit


@intrinsic
def read_sums(_: Any, sums: Any) -> Any:
    """The result of `add_records`, in the form that `read` gives."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _split(context, builder, cgutils.unpack_tuple(builder, args[0]))

    return _records(_sums), emit


@intrinsic
def write(_: Any, records: Any, first: Any, xyz: Any, w: Any) -> Any:
    """The inverse of `read`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        columns = _unpack(context, builder, xyz, args[2], 3)
        columns += _unpack(context, builder, w, args[3], 1)
        for lane, record in enumerate(_transpose(builder, columns)):
            row = builder.add(args[1], args[1].type(lane))
            builder.store(record, _record_address(context, builder, records, args[0], row), align=4)

    return types.void(records, types.intp, xyz, w), emit


@intrinsic
def copy_record(_: Any, target: Any, to: Any, source: Any, row: Any) -> Any:
    """`target[to] = source[row]`, in one load and one store."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        (record,) = _load_records(context, builder, source, args[2], [args[3]])
        builder.store(record, _record_address(context, builder, target, args[0], args[1]), align=4)

    return types.void(target, types.intp, source, types.intp), emit


@intrinsic
def within_one(_: Any, columns: Any, start: Any, point: Any) -> Any:
    """A bit for each of `SCAN` consecutive points that is less than 1 away from `point`.

    `columns` is a tuple of the points' x, y and z arrays.
    """

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        wide = ir.VectorType(_FLOAT, SCAN)
        squares = []
        for axis in range(3):
            array, centre = (builder.extract_value(args[k], axis) for k in (0, 2))
            address = _address(context, builder, columns.dtype, array, args[1], wide)
            offset = builder.fsub(builder.load(address, align=4), _splat(builder, centre, SCAN))
            squares.append(builder.fmul(offset, offset, flags=_FLAGS))
        total = builder.fadd(builder.fadd(*squares[:2], flags=_FLAGS), squares[2], flags=_FLAGS)
        near = builder.fcmp_ordered("<", total, _splat(builder, _FLOAT(1), SCAN))
        return builder.zext(builder.bitcast(near, ir.IntType(SCAN)), args[1].type)

    return types.intp(columns, types.intp, types.UniTuple(types.float32, 3)), emit


@intrinsic
def store_sum(_: Any, target: Any, at: Any, source: Any, start: Any, addend: Any) -> Any:
    """`target[at : at + SCAN] = source[start : start + SCAN] + addend`, in uint32."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        wide = ir.VectorType(_INT, SCAN)
        values = builder.load(_address(context, builder, source, args[2], args[3], wide), align=4)
        values = builder.add(values, _splat(builder, args[4], SCAN))
        builder.store(values, _address(context, builder, target, args[0], args[1], wide), align=4)

    return types.void(target, types.intp, source, types.intp, types.uint32), emit


@intrinsic
def interleave(_: Any, target: Any, at: Any, source: Any, bounds: Any, skip: Any, pad: Any) -> Any:
    """Write the next four entries of four uint32 lists in turns, with `pad` where one has ended.

    List n is `source[bounds[n] : bounds[n + 1]]`, and its first `skip` entries are passed over.
    """

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        four = ir.VectorType(_INT, 4)
        edges = cgutils.unpack_tuple(builder, args[3])
        rows = []
        for start, stop in itertools.pairwise(edges):
            start = builder.add(start, args[4])
            row = builder.load(_address(context, builder, source, args[2], start, four), align=4)
            left = _splat(builder, builder.trunc(builder.sub(stop, start), _INT))
            real = builder.icmp_signed("<", four([0, 1, 2, 3]), left)
            rows.append(builder.select(real, row, _splat(builder, args[5])))
        first = _address(context, builder, target, args[0], args[1], four)
        for n, column in enumerate(_transpose(builder, rows)):
            builder.store(column, builder.gep(first, [_INT(n)]), align=4)

    return types.void(target, types.intp, source, bounds, types.intp, types.uint32), emit
