"""Calls that put items into numbered bins. The number is an argument, so that none has to wait for the data."""

from ._core import Call, Operation
from ._types import Array, Pair, at_least, both


def bincount(x: Array, length: int, *, out: Array | None = None) -> Array:
    """Return how often each integer in [0, length) occurs. Other items are left out."""
    call = Call("bincount", "x", x)
    call.need_integers()
    length = at_least(1, "length", length)
    result = call.output("out", out, (length,), "integers")
    call.run(Operation.BINCOUNT, length)
    return result


def histogram(x: Array, bins: int, range: tuple[float, float], *, out: Array | None = None) -> Array:
    """Return the counts in even bins over `range`, of which the last includes its end. Other items are left out."""
    call = Call("histogram", "x", x)
    if not isinstance(range, tuple | list) or len(range) != 2 or not range[0] < range[1]:
        raise ValueError(f"cask.histogram: range is {range}; it must be two numbers that rise")
    call.bounds(*range)
    bins = at_least(1, "bins", bins)
    result = call.output("out", out, (bins,), "integers")
    call.run(Operation.HISTOGRAM, bins)
    return result


def counting_sort(keys: Array, num_buckets: int, *, out: Pair[Array] | None = None) -> Pair[Array]:
    """Return the indices of the flattened keys, grouped by key and in order, and the groups' offsets.

    Keys outside [0, num_buckets) are left out, so only the first `offsets[-1]` indices are written.
    """
    call = Call("counting_sort", "keys", keys)
    call.need_integers()
    num_buckets = at_least(1, "num_buckets", num_buckets)
    indices, offsets = both(out)
    indices = call.output("out[0]", indices, (call.size,), "integers")
    offsets = call.second_output("out[1]", offsets, (num_buckets + 1,), "integers")
    call.run(Operation.COUNTING_SORT, num_buckets)
    return indices, offsets
