"""Runs of numbers that compiled code keeps in vector registers.

A loop that adds many rows to one would store the sum after each row, and load it again. With lanes
it takes one run of columns through all the rows. In plain Python, lanes are a small array. In a
kernel they allow +, - and *, with other lanes or a float on the right.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

from core.runtime.arrays import LANES, Floats
from core.runtime.jit import call_llvm, primitive

Lanes = Floats
_VECTOR, _WORD = ir.VectorType(ir.DoubleType(), LANES), ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_TYPE = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(ir.Undefined)
    first = builder.insert_element(empty, value, _WORD(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_WORD, LANES)(None))


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    def generate(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
        left, right = arguments
        right = right if call.args[1] == _TYPE else _repeat(builder, right)
        return getattr(builder, instruction)(left, right, flags=("contract",))

    cases = [signature(_TYPE, _TYPE, right) for right in (_TYPE, types.float64)]
    for each in operators:
        infer_global(each)(type(instruction, (ConcreteTemplate,), {"cases": cases}))
        for case in cases:
            lower_builtin(each, *case.args)(generate)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)


def _locate(context: Any, builder: Any, call: Any, arguments: Any) -> tuple[Any, Any]:
    """The address of row[start], and how many cells the row has from there."""
    assert call.args[0].layout == "C"
    row = context.make_array(call.args[0])(context, builder, arguments[0])
    start = context.cast(builder, arguments[1], call.args[1], types.int64)
    address = builder.bitcast(builder.gep(row.data, [start]), _VECTOR.as_pointer())
    return address, builder.sub(builder.extract_value(row.shape, 0), start)


def _load(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    return builder.load(_locate(context, builder, call, arguments)[0], align=8)


def _load_ragged(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    address, left = _locate(context, builder, call, arguments)
    lanes = cgutils.alloca_once(builder, _VECTOR)
    with builder.if_else(builder.icmp_signed(">=", left, left.type(LANES))) as (whole, part):
        with whole:
            builder.store(builder.load(address, align=8), lanes)
        with part:
            places = ir.VectorType(_WORD, LANES)(list(range(LANES)))
            mask = builder.icmp_signed("<", places, _repeat(builder, builder.trunc(left, _WORD)))
            given = [address, _WORD(8), mask, _VECTOR(None)]
            name = f"llvm.masked.load.v{LANES}f64.p0"
            builder.store(call_llvm(builder, name, _VECTOR, given), lanes)
    return builder.load(lanes)


def _store(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _locate(context, builder, call, arguments)[0], align=8)
    return context.get_dummy_value()


def _positive(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    flags = builder.fcmp_ordered(">", arguments[0], _VECTOR(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


@primitive(_TYPE, lambda context, builder, call, arguments: _repeat(builder, arguments[0]))
def filled(value: float) -> Lanes:
    return np.full(LANES, value)


@primitive(_TYPE, _load)
def load(row: Floats, start: int) -> Lanes:
    """The row must reach that far, as those of `vector_rows` do."""
    return row[start : start + LANES].reshape(LANES).copy()


@primitive(_TYPE, _load_ragged)
def load_ragged(row: Floats, start: int) -> Lanes:
    """Lanes past the row's end are zero."""
    lanes, cells = np.zeros(LANES), row[start : start + LANES]
    lanes[: len(cells)] = cells
    return lanes


@primitive(types.none, _store)
def store(row: Floats, start: int, lanes: Lanes) -> None:
    row[start : start + LANES] = lanes


@primitive(types.int64, _positive)
def positive(lanes: Lanes) -> int:
    """Bit i says whether lane i is above zero."""
    return int((lanes > 0) @ (1 << np.arange(LANES)))
