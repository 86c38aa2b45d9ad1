"""The gradients of the operators, for PyTorch and JAX alike. All adding is cask's own, so their bits repeat."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _reductions, _scans, _selects, _sorted, _sorts
from ._expansions import segment_fill, segment_ids, take_rows
from ._frameworks import ArrayApi
from ._operator import Operator, Use


class Like(NamedTuple):
    """Stands for an argument whose values no gradient reads."""

    shape: tuple[int, ...]
    dtype: object


def _is_within(ids: Any, size: int) -> Any:
    return (ids >= 0) & (ids < size)


class Backward:
    """One use of an operator, and the gradients of its outputs. Each rule returns that of `self.wanted`."""

    def __init__(self, library: ArrayApi, operator: Operator, use: Use, outputs: Any, grads: Any) -> None:
        self.library, self.operator, self.use, self.outputs, self.grads = library, operator, use, outputs, grads
        self.xp = library.namespace(grads[0])
        self.x = use.arguments[0]
        self.shape = tuple(self.x.shape)
        self.wanted: int | str = 0

    def gradient(self, argument: int | str) -> Any:
        """`argument` is a place among the arguments, or "weights"."""
        function = self.operator.function
        if function not in _RULES:
            raise NotImplementedError(f"cask.{function} has no gradient; detach its input")
        self.wanted = argument
        value = self.use.weights if isinstance(argument, str) else self.use.arguments[argument]
        found = _RULES[function].rule(self)
        return None if found is None else self.cast_like(found, value).reshape(value.shape)

    def cast_like(self, array: Any, other: Any) -> Any:
        return self.library.cast(array, self.library.name_of(other.dtype))

    def widened(self, floats: Any) -> Any:
        """A count may be beyond the range of 16-bit floats."""
        return self.library.cast(floats, "float32") if floats.dtype.itemsize < 4 else floats

    def shared(self, grad: Any, counts: Any) -> Any:
        return self.cast_like(self.widened(grad) / self.xp.clip(counts, 1, None), grad)

    def arange(self, count: int) -> Any:
        return self.library.make("arange", self.grads[0], "int64", count)

    def cut(self, offsets: Any, size: int) -> Any:
        return self.xp.clip(self.library.cast(offsets, "int64"), 0, size)

    def bounds(self, size: int) -> tuple[Any, Any]:
        """Return the segments' begins and ends, as the calls read them."""
        offsets = self.use.arguments[self.operator.roles.index("segments")]
        begins, ends = offsets if isinstance(offsets, tuple) else (offsets[:-1], offsets[1:])
        return self.cut(begins, size), self.cut(ends, size)

    # Along an axis.

    def spread(self, totals: Any) -> Any:
        axis = self.use.axis
        if axis is not None:
            axis %= len(self.shape)
            totals = totals.reshape((*self.shape[:axis], 1, *self.shape[axis + 1 :]))
        return self.xp.broadcast_to(totals, self.shape)

    def sum(self) -> Any:
        return self.spread(self.grads[0])

    def extreme(self) -> Any:
        """Equal extremes share the gradient, as in torch.amax."""
        ties = (self.x == self.spread(self.outputs[0])) | (self.x != self.x)
        return self.xp.where(ties, self.spread(self.shared(self.grads[0], _reductions.sum(ties, self.use.axis))), 0)

    def sums_from_the_end(self, items: Any, axis: int, exclusive: bool = False) -> Any:
        flipped = self.xp.flip(items, (axis,))
        sums = _scans.cumsum(flipped, axis, exclusive=exclusive, dtype=items.dtype, invariant=self.use.invariant)
        return self.xp.flip(sums, (axis,))

    def cumsum(self) -> Any:
        return self.sums_from_the_end(self.grads[0], self.use.axis or 0, self.operator.name.endswith("exclusive"))

    def offsets(self) -> Any:
        return self.sums_from_the_end(self.grads[0][1:], 0)

    def cumsum_by_key(self) -> Any:
        if self.wanted == 0:
            return None
        keys, grad = self.xp.flip(self.x.reshape(-1), (0,)), self.xp.flip(self.grads[0], (0,))
        return self.xp.flip(_scans.cumsum_by_key(keys, grad, exclusive=self.operator.name.endswith("exclusive")), (0,))

    def cumprod(self) -> Any:
        """Before a row's first zero an item can be divided out. That zero is left out by scanning again without it."""
        xp, grad, x = self.xp, self.grads[0], self.cast_like(self.x, self.grads[0])
        zeros = _scans.cumsum(x == 0, -1)
        is_first = (x == 0) & (zeros == 1)
        without_it = _scans.cumprod(xp.where(is_first, 1, x), -1, dtype=x.dtype)
        before = self.sums_from_the_end(grad * self.outputs[0], -1) / xp.where(x == 0, 1, x)
        return xp.where(zeros == 0, before, xp.where(is_first, self.sums_from_the_end(grad * without_it, -1), 0))

    def running_extreme(self) -> Any:
        is_new = (self.x == self.outputs[0]) | (self.x != self.x)
        latest = _scans.cummax(self.xp.where(is_new, self.arange(self.shape[-1]), 0), -1)
        return self.put_back(self.grads[0], self.positions(latest, self.starts()[..., None]))

    # Segments and ids, whose items may be gathered and weighted.

    def item_count(self) -> int:
        return self.shape[0] if self.use.gather is None else self.use.gather.shape[0]

    def by_item(self, numbers: Any) -> Any:
        return numbers.reshape((numbers.shape[0], *[1] * (len(self.shape) - 1)))

    def refuse_ranges(self) -> None:
        if isinstance(self.use.arguments[1], tuple):
            raise NotImplementedError(
                f"cask.{self.operator.function} has no gradient for (begins, ends), which may overlap; pass offsets"
            )

    def ids(self) -> Any:
        self.refuse_ranges()
        groups = self.use.arguments[1]
        if "segments" in self.operator.roles:
            return segment_ids(groups, self.item_count())
        return self.library.cast(groups, "int64")

    def sources(self) -> Any:
        gather = self.library.cast(self.use.gather, "int64")
        return self.xp.where(_is_within(gather, self.shape[0]), gather, self.shape[0] - 1)

    def gathered(self) -> Any:
        return self.x if self.use.gather is None else take_rows(self.x, self.sources())

    def from_items(self, grad: Any, counts: Callable[[], Any]) -> Any:
        """Go from the gradient of the items to that of `x` or of the weights. What never `counts` may be NaN."""
        if self.wanted == "weights":
            return _reductions.sum(grad * self.xp.where(counts(), self.gathered(), 0), tuple(range(1, len(self.shape))))
        if self.use.weights is not None:
            grad = grad * self.xp.where(counts(), self.by_item(self.use.weights), 0)
        return grad if self.use.gather is None else _reductions.scatter_sum(grad, self.sources(), self.shape[0])

    def group_sum(self) -> Any:
        grad, ids = self.grads[0], self.ids()
        if self.operator.function == "segment_mean":
            begins, ends = self.bounds(self.item_count())
            grad = self.shared(grad, self.by_item(ends - begins))
        if self.wanted == "weights" or self.use.gather is None or grad.shape[0] == 0:
            return self.from_items(take_rows(grad, ids), lambda: self.by_item(_is_within(ids, grad.shape[0])))
        targets = self.xp.where(_is_within(ids, grad.shape[0]), self.sources(), -1)
        return _reductions.scatter_sum(grad, targets, self.shape[0], gather=ids, weights=self.use.weights)

    def group_extreme(self) -> Any:
        grad, ids, items = self.grads[0], self.ids(), self.gathered()
        if self.use.weights is not None:
            items = self.cast_like(items * self.by_item(self.use.weights), grad)
        ties = (items == take_rows(self.outputs[0], ids)) | (items != items)
        ties &= self.by_item(_is_within(ids, grad.shape[0]))
        if "segments" in self.operator.roles:
            counts = _reductions.segment_sum(ties, self.use.arguments[1], dtype="int32")
        else:
            counts = _reductions.scatter_sum(ties, ids, grad.shape[0], dtype="int32")
        return self.from_items(self.xp.where(ties, take_rows(self.shared(grad, counts), ids), 0), lambda: ties)

    def segment_cumsum(self) -> Any:
        xp, size, offsets = self.xp, self.item_count(), self.use.arguments[1]
        if isinstance(offsets, tuple):
            mirrored: Any = (size - self.cut(offsets[1], size), size - self.cut(offsets[0], size))
        else:
            mirrored = size - xp.flip(self.cut(offsets, size), (0,))
        exclusive = self.operator.name.endswith("exclusive")
        sums = _scans.segment_cumsum(
            xp.flip(self.grads[0], (0,)), mirrored, exclusive=exclusive, invariant=self.use.invariant
        )
        return self.from_items(xp.flip(sums, (0,)), lambda: self.by_item(segment_ids(offsets, size) >= 0))

    def segment_fill(self) -> Any:
        return _reductions.segment_sum(self.grads[0], self.use.arguments[1])

    def take_rows(self) -> Any:
        return _reductions.scatter_sum(self.grads[0], self.use.gather, self.shape[0])

    # Calls that move items.

    def starts(self) -> Any:
        """Return where each row or segment begins in the flattened `x`."""
        if "segments" in self.operator.roles:
            return self.bounds(self.shape[0])[0]
        rows = () if self.use.axis is None else self.shape[:-1]
        return (self.arange(math.prod(rows)) * (self.shape[-1] if rows else 0)).reshape(rows)

    def positions(self, indices: Any, starts: Any) -> Any:
        return self.xp.where(indices >= 0, indices + starts, -1)

    def put_back(self, grad: Any, positions: Any, size: int | None = None) -> Any:
        return _reductions.scatter_sum(
            grad.reshape(-1), positions.reshape(-1), math.prod(self.shape) if size is None else size
        )

    def sorted_positions(self, descending: bool) -> Any:
        if "segments" not in self.operator.roles:
            return _sorts.argsort(self.x, self.use.axis, descending=descending) + self.starts()[..., None]
        offsets = self.use.arguments[self.operator.roles.index("segments")]
        indices = _sorts.segment_argsort(self.x, offsets, descending=descending)
        return self.positions(indices, segment_fill(self.starts(), offsets, self.shape[0]))

    def sort(self) -> Any:
        return self.put_back(self.grads[self.wanted], self.sorted_positions(self.use.arguments[-1]))

    def topk(self) -> Any:
        return self.put_back(self.grads[0], self.positions(self.outputs[1], self.starts()[..., None]))

    def kth(self) -> Any:
        return self.put_back(self.grads[0], self.positions(self.outputs[1], self.starts()))

    def quantile(self) -> Any:
        xp, grad, q, starts = self.xp, self.grads[0], self.use.arguments[-2], self.starts()[..., None]
        if "segments" in self.operator.roles:
            self.refuse_ranges()
            last = self.bounds(self.shape[0])[1][:, None] - starts - 1
        else:
            last = xp.zeros_like(starts) + ((math.prod(self.shape) if self.use.axis is None else self.shape[-1]) - 1)
        is_valid = (last >= 0) & (q >= 0) & (q <= 1)
        rank = xp.where(is_valid, self.library.cast(q, "float64") * last, 0)
        lower = self.library.cast(rank, "int64")
        around = xp.stack([lower, xp.minimum(lower + 1, last)])
        places = xp.where(is_valid, around + starts, -1).reshape(-1)
        positions = take_rows(self.sorted_positions(False).reshape(-1) + 1, places) - 1
        if self.wanted == 0:
            share = self.cast_like(rank - lower, grad)
            return self.put_back(xp.stack([grad * (1 - share), grad * share]), positions)
        grad = self.widened(grad)
        below, above = self.cast_like(take_rows(self.x.reshape(-1), positions), grad).reshape(around.shape)
        return _reductions.sum(grad * (above - below) * last, tuple(range(grad.ndim - 1)))

    def compress(self) -> Any:
        if self.wanted != 0:
            return None
        kept = _selects.flatnonzero(self.use.arguments[1], wait=False).values
        return self.put_back(self.grads[0], take_rows(kept, self.arange(self.grads[0].shape[0])))

    def merge(self) -> Any:
        arrays = len(self.use.arguments) // 2  # of each side
        a, b = self.x, self.use.arguments[arrays]
        n_a, n_b = a.shape[0], b.shape[0]
        merged = _sorted.merge_pairs(a, self.arange(n_a), b, n_a + self.arange(n_b), descending=self.use.arguments[-1])
        side, output = divmod(int(self.wanted), arrays)
        both = self.put_back(self.grads[output], merged.values, n_a + n_b)
        return both[n_a:] if side else both[:n_a]


class _Rule(NamedTuple):
    rule: Callable[[Backward], Any]
    unread: tuple[int, ...] = ()  # the arguments of which it needs only the shape and dtype
    outputs: tuple[int, ...] = ()  # those that it reads


_RULES = {
    function: rule
    for functions, rule in {
        "sum": _Rule(Backward.sum, (0,)),
        "min max": _Rule(Backward.extreme, outputs=(0,)),
        "cumsum": _Rule(Backward.cumsum, (0,)),
        "offsets": _Rule(Backward.offsets, (0,)),
        "cumsum_by_key": _Rule(Backward.cumsum_by_key, (1,)),
        "cumprod": _Rule(Backward.cumprod, outputs=(0,)),
        "cummin cummax": _Rule(Backward.running_extreme, outputs=(0,)),
        "segment_sum segment_mean scatter_sum": _Rule(Backward.group_sum, (0,)),
        "segment_min segment_max scatter_min scatter_max": _Rule(Backward.group_extreme, outputs=(0,)),
        "segment_cumsum": _Rule(Backward.segment_cumsum, (0,)),
        "segment_fill": _Rule(Backward.segment_fill, (0,)),
        "take_rows": _Rule(Backward.take_rows, (0,)),
        "sort segment_sort": _Rule(Backward.sort),
        "sort_pairs segment_sort_pairs": _Rule(Backward.sort, (1,)),
        "topk segment_topk": _Rule(Backward.topk, (0,), (1,)),
        "kth segment_kth": _Rule(Backward.kth, (0,), (1,)),
        "quantile segment_quantile": _Rule(Backward.quantile),
        "compress": _Rule(Backward.compress, (0,)),
        "merge": _Rule(Backward.merge),
        "merge_pairs": _Rule(Backward.merge, (1, 3)),
    }.items()
    for function in functions.split()
}


def reads_of(operator: Operator, use: Use) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the places of the arguments whose values the gradient does not read, and of the outputs that it does."""
    rule = _RULES.get(operator.function)
    return ((), ()) if rule is None else (rule.unread if use.weights is None else (), rule.outputs)
