"""Calls that put items into numbered bins. The number is an argument, so that none has to wait for the data."""

from ._core import Call, Operation
from ._types import Array, Pair, both


def _positive(name: str, number: int) -> int:
    if number < 1:
        raise ValueError(f"cask: {name} is {number}; it must be at least 1")
    return number


def bincount(x: Array, length: int, *, out: Array | None = None) -> Array:
    """Return how often each integer in [0, length) occurs. Other items are left out."""
    call = Call("bincount", "x", x)
    call.need_integers()
    result = call.output("out", out, (_positive("length", length),), "integers")
    call.run(Operation.BINCOUNT, length)
    return result


def histogram(x: Array, bins: int, range: tuple[float, float], *, out: Array | None = None) -> Array:
    """Return the counts in even bins over `range`, of which the last includes its end. Other items are left out."""
    call = Call("histogram", "x", x)
    if len(range) != 2 or not range[0] < range[1]:
        raise ValueError(f"cask.histogram: range is {range}; it must be two numbers that rise")
    call.bounds(*range)
    result = call.output("out", out, (_positive("bins", bins),), "integers")
    call.run(Operation.HISTOGRAM, bins)
    return result


def counting_sort(keys: Array, num_buckets: int, *, out: Pair[Array] | None = None) -> Pair[Array]:
    """Return the indices of the flattened keys, grouped by key and in order, and the groups' offsets.

    Keys outside [0, num_buckets) are left out, so only the first `offsets[-1]` indices are written.
    """
    call = Call("counting_sort", "keys", keys)
    call.need_integers()
    indices, offsets = both(out)
    indices = call.output("out[0]", indices, (call.size,), "integers")
    offsets = call.second_output("out[1]", offsets, (_positive("num_buckets", num_buckets) + 1,), "integers")
    call.run(Operation.COUNTING_SORT, num_buckets)
    return indices, offsets
