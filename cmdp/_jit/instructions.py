"""The functions and operators of `lanes.py`, as LLVM's vector instructions. LLVM fits them to each processor.

Importing this module teaches them to numba.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from cmdp._jit import lanes
from cmdp._jit.lanes import WIDTH

_INDEX = ir.IntType(64)
_ARITHMETIC = {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}
_COMPARISONS = {operator.lt: "<", operator.eq: "==", operator.gt: ">"}


class _Vector(types.Type):  # type: ignore[misc]
    """numba's type for one value in each lane."""

    def __init__(self, name: str, element: Any) -> None:
        super().__init__(name)
        self.llvm = ir.VectorType(element, WIDTH)


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
_FLOATS = _Vector("lanes", ir.DoubleType())
_TRUTHS = _Vector("comparison of lanes", ir.IntType(1))


class _Call(NamedTuple):
    """A call that is being compiled. Its methods read the argument at a position."""

    context: Any
    builder: Any
    kinds: tuple[Any, ...]
    values: tuple[Any, ...]

    def lanes(self, position: int) -> Any:
        """Lanes as they are, or a number in every lane."""
        if self.kinds[position] == _FLOATS:
            return self.values[position]
        return self.join([self.as_float(self.values[position], self.kinds[position])] * WIDTH)

    def array(self, position: int) -> Any:
        return self.context.make_array(self.kinds[position])(self.context, self.builder, self.values[position])

    def indices(self, position: int) -> list[Any]:
        """The arguments from this one on."""
        pairs = zip(self.values[position:], self.kinds[position:], strict=True)
        return [self.context.cast(self.builder, value, kind, types.int64) for value, kind in pairs]

    def address(self, position: int, index: list[Any]) -> Any:
        """Where an entry of an array lies."""
        kind = self.kinds[position]
        if len(index) != kind.ndim:
            raise TypeError(f"{kind} needs {kind.ndim} indices")
        return cgutils.get_item_pointer(self.context, self.builder, kind, self.array(position), index)

    def block_address(self, position: int) -> Any:
        """Where a block lies, for the arguments (array, *index) from this one on."""
        kind = self.kinds[position]
        if kind.layout != "C" or kind.dtype not in (types.float64, types.int32):
            raise TypeError(f"{kind} cannot hold lanes")
        first = self.address(position, self.indices(position + 1))
        return self.builder.bitcast(first, ir.VectorType(self.context.get_data_type(kind.dtype), WIDTH).as_pointer())

    def scattered_addresses(self, position: int) -> list[Any]:
        """Where each lane's entry lies, for the arguments (array, unsigned places) from this one on."""
        builder, array, places = self.builder, self.array(position).data, self.array(position + 1).data
        loaded = [builder.load(builder.gep(places, [_INDEX(lane)])) for lane in range(WIDTH)]
        return [builder.gep(array, [builder.zext(place, _INDEX)]) for place in loaded]

    def as_float(self, value: Any, kind: Any) -> Any:
        return self.context.cast(self.builder, value, kind, types.float64)

    def join(self, floats: list[Any]) -> Any:
        vector = ir.Constant(_FLOATS.llvm, None)
        for lane, value in enumerate(floats):
            vector = self.builder.insert_element(vector, value, _INDEX(lane))
        return vector


def _load(call: _Call) -> Any:
    block = call.builder.load(call.block_address(0), align=1)
    return block if call.kinds[0].dtype == types.float64 else call.builder.sitofp(block, _FLOATS.llvm)


def _store(call: _Call) -> Any:
    block = call.lanes(0)
    if call.kinds[1].dtype == types.int32:
        block = call.builder.fptosi(block, ir.VectorType(ir.IntType(32), WIDTH))
    call.builder.store(block, call.block_address(1), align=1)
    return call.context.get_dummy_value()


def _take(call: _Call) -> Any:
    builder, kind = call.builder, call.kinds[0].dtype
    first, *index = call.indices(1)
    last = builder.sub(builder.extract_value(call.array(0).shape, 0), _INDEX(1))
    entries = []
    for lane in range(WIDTH):
        state = builder.add(first, _INDEX(lane))
        state = builder.select(builder.icmp_signed("<", state, last), state, last)
        entry = call.context.unpack_value(builder, kind, call.address(0, [state, *index]))
        entries.append(call.as_float(entry, kind))
    return call.join(entries)


def _gather(call: _Call) -> Any:
    """Eight plain loads, since the gather instruction is the slower on many processors."""
    return call.join([call.builder.load(address) for address in call.scattered_addresses(0)])


def _scatter(call: _Call) -> Any:
    for lane, address in enumerate(call.scattered_addresses(1)):
        call.builder.store(call.builder.extract_element(call.lanes(0), _INDEX(lane)), address)
    return call.context.get_dummy_value()


def _states_from(call: _Call) -> Any:
    return call.builder.fadd(call.lanes(0), _FLOATS.llvm([float(lane) for lane in range(WIDTH)]))


def _fill(call: _Call) -> Any:
    return call.lanes(0)


def _larger(call: _Call) -> Any:
    one, other = call.lanes(0), call.lanes(1)
    return call.builder.select(call.builder.fcmp_ordered(">", one, other), one, other)


def _where(call: _Call) -> Any:
    return call.builder.select(call.values[0], call.lanes(1), call.lanes(2))


def _anywhere(call: _Call) -> Any:
    bits = call.builder.bitcast(call.values[0], ir.IntType(WIDTH))
    return call.builder.icmp_unsigned("!=", bits, bits.type(0))


def _arithmetic(instruction: str) -> Callable[[_Call], Any]:
    return lambda call: getattr(call.builder, instruction)(call.lanes(0), call.lanes(1))


def _comparison(sign: str) -> Callable[[_Call], Any]:
    return lambda call: call.builder.fcmp_ordered(sign, call.lanes(0), call.lanes(1))


def _define(function: Callable[..., Any], result: Any, generate: Callable[[_Call], Any]) -> None:
    """Have numba compile a call of `function` by `generate`. An operator is ours only if an operand is lanes."""
    is_operator = function in _ARITHMETIC or function in _COMPARISONS

    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, kinds: tuple[Any, ...], _keywords: Any) -> Any:
            if is_operator and _FLOATS not in kinds:
                return None
            return result(*kinds)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return generate(_Call(context, builder, signature.args, values))

    infer_global(function)(Typing)
    if is_operator:
        lower_builtin(function, _Vector, types.Any)(lower)
        lower_builtin(function, types.Number, _Vector)(lower)
    else:
        lower_builtin(function, types.VarArg(types.Any))(lower)


_define(lanes.load, _FLOATS, _load)
_define(lanes.store, types.none, _store)
_define(lanes.take, _FLOATS, _take)
_define(lanes.gather, _FLOATS, _gather)
_define(lanes.scatter, types.none, _scatter)
_define(lanes.states_from, _FLOATS, _states_from)
_define(lanes.fill, _FLOATS, _fill)
_define(lanes.larger, _FLOATS, _larger)
_define(lanes.where, _FLOATS, _where)
_define(lanes.anywhere, types.boolean, _anywhere)
for _operator, _instruction in _ARITHMETIC.items():
    _define(_operator, _FLOATS, _arithmetic(_instruction))
for _operator, _sign in _COMPARISONS.items():
    _define(_operator, _TRUTHS, _comparison(_sign))
