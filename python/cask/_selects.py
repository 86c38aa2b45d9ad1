"""Calls whose output has a length that depends on the data. All take their inputs flattened."""

# ruff: noqa: ANN401 (the overloads give the types)
from typing import Any, Literal, overload

from ._core import Call, Operation
from ._types import Array, Pair, two


def _finish(call: "Call[Array]", operation: Operation, wait: bool, *outputs: Any) -> Any:
    count = call.run_counting(operation, bool(wait))
    if not wait:
        return (*outputs, count)
    return outputs[0][:count] if len(outputs) == 1 else tuple(output[:count] for output in outputs)


@overload
def compress(condition: Array, x: Array, *, wait: Literal[True] = True, out: Array | None = None) -> Array: ...
@overload
def compress(condition: Array, x: Array, *, wait: Literal[False], out: Array | None = None) -> Pair[Array]: ...
def compress(condition: Array, x: Array, *, wait: bool = True, out: Array | None = None) -> Any:
    """Return the items of `x` whose `condition` is not zero.

    It waits for the GPU, to learn the length. With `wait=False` it returns an array as long as the input, and then the
    length, on the device.
    """
    call = Call("compress", "x", x)
    call.second("condition", condition)
    return _finish(call, Operation.FLAGGED_SELECT, wait, call.output("out", out, (call.size,), call.dtype))


@overload
def flatnonzero(x: Array, *, wait: Literal[True] = True, out: Array | None = None) -> Array: ...
@overload
def flatnonzero(x: Array, *, wait: Literal[False], out: Array | None = None) -> Pair[Array]: ...
def flatnonzero(x: Array, *, wait: bool = True, out: Array | None = None) -> Any:
    """Return the indices of the items that are not zero.

    It waits for the GPU, to learn the length. With `wait=False` it returns an array as long as the input, and then the
    length, on the device.
    """
    call = Call("flatnonzero", "x", x)
    return _finish(call, Operation.NONZERO, wait, call.second_output("out", out, (call.size,), "integers"))


@overload
def unique_consecutive(x: Array, *, wait: Literal[True] = True, out: Array | None = None) -> Array: ...
@overload
def unique_consecutive(x: Array, *, wait: Literal[False], out: Array | None = None) -> Pair[Array]: ...
def unique_consecutive(x: Array, *, wait: bool = True, out: Array | None = None) -> Any:
    """Return the first item of each run of equal neighbours. NaN equals nothing.

    It waits for the GPU, to learn the length. With `wait=False` it returns an array as long as the input, and then the
    length, on the device.
    """
    call = Call("unique_consecutive", "x", x)
    return _finish(call, Operation.UNIQUE, wait, call.output("out", out, (call.size,), call.dtype))


@overload
def unique_by_key(
    keys: Array, values: Array, *, wait: Literal[True] = True, out: Pair[Array] | None = None
) -> Pair[Array]: ...
@overload
def unique_by_key(
    keys: Array, values: Array, *, wait: Literal[False], out: Pair[Array] | None = None
) -> tuple[Array, Array, Array]: ...
def unique_by_key(keys: Array, values: Array, *, wait: bool = True, out: Pair[Array] | None = None) -> Any:
    """Return the first key and the first value of each run of equal keys.

    It waits for the GPU, to learn the length. With `wait=False` it returns arrays as long as the input, and then the
    length, on the device.
    """
    call = Call("unique_by_key", "keys", keys)
    outputs = two(call, out, (call.size,), call.second("values", values))
    return _finish(call, Operation.UNIQUE_BY_KEY, wait, *outputs)


@overload
def run_length_encode(x: Array, *, wait: Literal[True] = True, out: Pair[Array] | None = None) -> Pair[Array]: ...
@overload
def run_length_encode(
    x: Array, *, wait: Literal[False], out: Pair[Array] | None = None
) -> tuple[Array, Array, Array]: ...
def run_length_encode(x: Array, *, wait: bool = True, out: Pair[Array] | None = None) -> Any:
    """Return the first item and the length of each run of equal neighbours.

    It waits for the GPU, to learn the length. With `wait=False` it returns arrays as long as the input, and then the
    length, on the device.
    """
    call = Call("run_length_encode", "x", x)
    return _finish(call, Operation.RUN_LENGTH_ENCODE, wait, *two(call, out, (call.size,), "integers"))
