"""Calls whose output has a length that depends on the data. All take their inputs flattened."""

from typing import Any, Literal, overload

from ._axes import shape_of
from ._frameworks import library_of
from ._operator import Operator, as_list, from_list, is_array
from ._scans import cumsum
from ._types import Array, Counted, Inverted, Pair, Pairs, Runs

__all__ = ["compress", "flatnonzero", "nonzero", "run_length_encode", "unique", "unique_by_key", "unique_consecutive"]

_COMPRESS = Operator("compress", "FlaggedSelect", ("x", "condition"))
_FLATNONZERO = Operator("flatnonzero", "Nonzero", ("x",))
_UNIQUE_CONSECUTIVE = Operator("unique_consecutive", "Unique", ("x",))
_UNIQUE_BY_KEY = Operator("unique_by_key", "UniqueByKey", ("keys", "values"))
_RUN_LENGTH_ENCODE = Operator("run_length_encode", "RunLengthEncode", ("x",))
_UNIQUE = {
    (inverse, counts): Operator(
        "unique", "Distinct", ("x",), wanted=(True, inverse, counts), variant="_inverse" * inverse + "_counts" * counts
    )
    for inverse in (False, True)
    for counts in (False, True)
}


def select(operator: Operator, arguments: tuple[Any, ...], wait: bool, out: Any, pair: Any = Counted) -> Any:
    """Run an operator that counts what it keeps. A result of two parts is a `pair`, or without a wait a Counted."""
    return _named(as_list(operator(arguments, out, wait=bool(wait))), wait, pair)


def _named(results: list[Any], wait: bool, pair: Any) -> Any:
    return (pair if wait else Counted)(*results) if len(results) == 2 else from_list(results)


def _broadcast(x: Any, condition: Any) -> tuple[Any, Any]:
    """The operator refuses whatever this leaves unequal."""
    if (
        not is_array(x)
        or not is_array(condition)
        or x.shape == condition.shape
        or library_of(x) is not library_of(condition)
    ):
        return x, condition
    ndim = max(x.ndim, condition.ndim)
    lengths = list(zip(*((1,) * (ndim - each.ndim) + tuple(each.shape) for each in (x, condition)), strict=True))
    if any(a != b and a != 1 and b != 1 for a, b in lengths):
        return x, condition
    namespace, shape = library_of(x).namespace(x), tuple(b if a == 1 else a for a, b in lengths)
    return namespace.broadcast_to(x, shape), namespace.broadcast_to(condition, shape)


@overload
def compress(condition: Array, x: Array, *, wait: Literal[True] = True, out: Array | None = None) -> Array: ...
@overload
def compress(condition: Array, x: Array, *, wait: Literal[False], out: Array | None = None) -> Counted: ...
def compress(condition: Array, x: Array, *, wait: bool = True, out: Array | None = None) -> Any:
    """Return the items of `x` whose `condition` is not zero. The two are broadcast to one shape.

    It waits for the GPU, to learn the length. With `wait=False` it returns an array as long as the input, and then the
    length, on the device.

    >>> cask.compress(gpu([True, False]), gpu([[1, 2], [3, 4]])).tolist()
    [1, 3]
    """
    return select(_COMPRESS, _broadcast(x, condition), wait, out)


@overload
def flatnonzero(x: Array, *, wait: Literal[True] = True, out: Array | None = None) -> Array: ...
@overload
def flatnonzero(x: Array, *, wait: Literal[False], out: Array | None = None) -> Counted: ...
def flatnonzero(x: Array, *, wait: bool = True, out: Array | None = None) -> Any:
    """Return the indices of the items that are not zero.

    It waits for the GPU, to learn the length. With `wait=False` it returns an array as long as the input, and then the
    length, on the device.

    >>> [part.tolist() for part in cask.flatnonzero(gpu([0, 5, 7]), wait=False)]
    [[1, 2, -1], 2]
    """
    return select(_FLATNONZERO, (x,), wait, out)


def nonzero(x: Array, *, wait: bool = True) -> tuple[Array, ...]:
    """Return the indices of the items that are not zero, as one array for each axis. `wait` is as in `flatnonzero`.

    >>> [part.tolist() for part in cask.nonzero(gpu([[0, 5], [7, 0]]))]
    [[0, 1], [1, 0]]
    """
    shape, namespace = shape_of("nonzero", "x", x), library_of(x).namespace(x)
    flat, *count = as_list(_FLATNONZERO((x,), wait=bool(wait)))
    indices, rest = [], flat
    for length in shape[:0:-1]:
        indices.append(rest % max(length, 1))
        rest = rest // max(length, 1)
    if not wait:
        indices = [namespace.where(flat < 0, flat, each) for each in indices]
    return rest, *indices[::-1], *count


@overload
def unique_consecutive(x: Array, *, wait: Literal[True] = True, out: Array | None = None) -> Array: ...
@overload
def unique_consecutive(x: Array, *, wait: Literal[False], out: Array | None = None) -> Counted: ...
@overload
def unique_consecutive(
    x: Array, *, return_inverse: bool = False, return_counts: bool = False, wait: bool = True
) -> Any: ...
def unique_consecutive(
    x: Any, *, return_inverse: bool = False, return_counts: bool = False, wait: bool = True, out: Any = None
) -> Any:
    """Return the first item of each run of equal neighbours, and if asked each item's run and the runs' lengths.

    NaN equals nothing.

    It waits for the GPU, to learn the length. With `wait=False` it returns an array as long as the input, and then the
    length, on the device.

    >>> cask.unique_consecutive(gpu([7, 7, 8, 7]), return_inverse=True).inverse.tolist()
    [0, 0, 1, 2]
    """
    if out is not None and (return_inverse or return_counts):
        raise TypeError("cask.unique_consecutive: out cannot be given with return_inverse or return_counts")
    results = as_list((_RUN_LENGTH_ENCODE if return_counts else _UNIQUE_CONSECUTIVE)((x,), out, wait=bool(wait)))
    if return_inverse:
        flat = x.reshape(-1)
        heads = cumsum(flat != library_of(x).namespace(x).roll(flat, 1))
        results.insert(1, (heads - heads[:1]).reshape(x.shape))
    return _named(results, wait, Runs if return_counts else Inverted)


@overload
def unique_by_key(
    keys: Array, values: Array, *, wait: Literal[True] = True, out: Pair[Array] | None = None
) -> Pairs: ...
@overload
def unique_by_key(
    keys: Array, values: Array, *, wait: Literal[False], out: Pair[Array] | None = None
) -> tuple[Array, Array, Array]: ...
def unique_by_key(keys: Array, values: Array, *, wait: bool = True, out: Pair[Array] | None = None) -> Any:
    """Return the first key and the first value of each run of equal keys.

    It waits for the GPU, to learn the length. With `wait=False` it returns arrays as long as the input, and then the
    length, on the device.

    >>> cask.unique_by_key(gpu([7, 7, 8]), gpu([1, 2, 3])).values.tolist()
    [1, 3]
    """
    return select(_UNIQUE_BY_KEY, (keys, values), wait, out, Pairs)


@overload
def run_length_encode(x: Array, *, wait: Literal[True] = True, out: Pair[Array] | None = None) -> Runs: ...
@overload
def run_length_encode(
    x: Array, *, wait: Literal[False], out: Pair[Array] | None = None
) -> tuple[Array, Array, Array]: ...
def run_length_encode(x: Array, *, wait: bool = True, out: Pair[Array] | None = None) -> Any:
    """Return the first item and the length of each run of equal neighbours.

    It waits for the GPU, to learn the length. With `wait=False` it returns arrays as long as the input, and then the
    length, on the device.

    >>> cask.run_length_encode(gpu([7, 7, 8])).counts.tolist()
    [2, 1]
    """
    return select(_RUN_LENGTH_ENCODE, (x,), wait, out, Runs)


@overload
def unique(x: Array, *, wait: Literal[True] = True, out: Array | None = None) -> Array: ...
@overload
def unique(
    x: Array,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    wait: bool = True,
    out: Array | tuple[Array, ...] | None = None,
) -> Any: ...
def unique(
    x: Array,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    wait: bool = True,
    out: Array | tuple[Array, ...] | None = None,
) -> Any:
    """Return the distinct items in rising order, and if asked each item's place among them and how often each occurs.

    All NaNs count as one item, and so do -0 and +0. The places have the shape of `x`, but in `out` one axis.

    It waits for the GPU, to learn the length. With `wait=False` it returns arrays as long as the input, and then the
    length, on the device.

    >>> [part.tolist() for part in cask.unique(gpu([8, 7, 8]), return_counts=True)]
    [[7, 8], [1, 2]]
    """
    results = as_list(_UNIQUE[bool(return_inverse), bool(return_counts)]((x,), out, wait=bool(wait)))
    if return_inverse and out is None:
        results[1] = results[1].reshape(shape_of("unique", "x", x))
    return _named(results, wait, Runs if return_counts else Inverted)
