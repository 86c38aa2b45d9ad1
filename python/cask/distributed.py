"""Calls on a PyTorch tensor that is split over the ranks of a `torch.distributed` group, in their order.

Each takes this rank's part, of any length. Indices count in the whole. With `axis=-1` each rank holds some columns of
every row, and otherwise the parts are flattened. Only the sorts wait for the GPU. No call carries a gradient.
"""

from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist

from . import _bins, _ranks, _reductions, _scans, _sorted, _sorts
from ._types import Pairs, Picked

__all__ = [
    "argmax",
    "argmin",
    "bincount",
    "cumsum",
    "histogram",
    "kth",
    "max",
    "min",
    "quantile",
    "sort",
    "sort_pairs",
    "sum",
    "topk",
]

_SIGNED = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def _part(function: str, x: Any, axis: int | None = None) -> Any:
    if not isinstance(x, torch.Tensor):
        raise TypeError(f"cask.distributed.{function}: x is a {type(x).__name__}; pass a PyTorch tensor")
    if x.requires_grad and torch.is_grad_enabled():
        raise RuntimeError(f"cask.distributed.{function} has no gradient; detach its input")
    if axis not in (None, -1, x.ndim - 1):
        raise ValueError(f"cask.distributed.{function}: axis is {axis}; it must be None or the last")
    return x.reshape(-1) if axis is None else x


def _bytes(tensor: Any) -> Any:
    return tensor.reshape(-1).contiguous().view(torch.uint8)


def _gather(group: Any, *tensors: Any) -> list[Any]:
    """Return each tensor with a first axis for the ranks, from one collective."""
    ranks, own = dist.get_world_size(group), torch.cat([_bytes(each) for each in tensors])
    gathered = own.new_empty(ranks * own.shape[0])
    dist.all_gather_into_tensor(gathered, own, group)
    parts = gathered.view(ranks, own.shape[0]).split([each.nbytes for each in tensors], 1)
    return [
        part.reshape(-1).clone().view(each.dtype).view(ranks, *each.shape)
        for part, each in zip(parts, tensors, strict=True)
    ]


def _length(x: Any) -> Any:
    return torch.full((), x.shape[-1], device=x.device)


def _in_whole(indices: Any, lengths: Any) -> Any:
    starts = _scans.cumsum(lengths, exclusive=True).view(-1, *[1] * (indices.ndim - 1))
    return torch.where(indices >= 0, indices + starts, -1)


def _wide(x: Any) -> Any:
    return torch.float32 if x.is_floating_point() and x.itemsize < 4 else None


def sum(x: Any, axis: int | None = None, *, group: Any = None) -> Any:
    """Return the sum of all parts, with the same bits on every rank."""
    (totals,) = _gather(group, _reductions.sum(_part("sum", x, axis), -1, dtype=_wide(x)))
    return _reductions.sum(totals, 0, dtype=x.dtype if x.is_floating_point() else None)


def min(x: Any, axis: int | None = None, *, group: Any = None) -> Any:
    """Return the least item of all parts."""
    return _reductions.min(_gather(group, _reductions.min(_part("min", x, axis), -1))[0], 0)


def max(x: Any, axis: int | None = None, *, group: Any = None) -> Any:
    """Return the greatest item of all parts."""
    return _reductions.max(_gather(group, _reductions.max(_part("max", x, axis), -1))[0], 0)


def _first_extreme(extreme: Callable[..., Any], place_of: Callable[..., Any], x: Any, group: Any) -> Any:
    own = place_of(x, -1)
    value = x.gather(-1, own[..., None])[..., 0] if x.shape[-1] else extreme(x, -1)
    lengths, indices, values = _gather(group, _length(x), own, value)
    has_it = ((values == extreme(values, 0)) | (values != values)) & (indices >= 0)
    return _in_whole(indices, lengths).gather(0, _reductions.argmax(has_it, 0, keepdims=True))[0]


def argmin(x: Any, axis: int | None = None, *, group: Any = None) -> Any:
    """Return the index of the first NaN, or else the first least item; -1 for no items."""
    return _first_extreme(_reductions.min, _reductions.argmin, _part("argmin", x, axis), group)


def argmax(x: Any, axis: int | None = None, *, group: Any = None) -> Any:
    """Return the index of the first NaN, or else the first greatest item; -1 for no items."""
    return _first_extreme(_reductions.max, _reductions.argmax, _part("argmax", x, axis), group)


def _codes(x: Any, descending: bool) -> Any:
    """Return signed integers that rise in the order of the sorts."""
    bits = x.view(_SIGNED[x.itemsize])
    limits = torch.iinfo(bits.dtype)
    if x.is_floating_point():
        bits = torch.where(x != x, limits.max, torch.where(bits < 0, limits.min - bits, bits))
    elif not x.dtype.is_signed:
        bits = bits ^ limits.min
    return ~bits if descending else bits


def topk(x: Any, k: int, axis: int | None = -1, *, largest: bool = True, group: Any = None) -> Picked:
    """Return `cask.topk` of all parts. Each rank sends `k` items for each row."""
    x = _part("topk", x, axis)
    own = _sorts.topk(x, k, largest=largest)
    lengths, indices, values = _gather(group, _length(x), own.indices, own.values)
    indices, values = (each.movedim(0, -2).flatten(-2) for each in (_in_whole(indices, lengths), values))
    filled_first = _sorts.argsort(indices < 0)
    codes = _codes(values, largest)
    codes = torch.where(indices < 0, torch.iinfo(codes.dtype).max, codes).gather(-1, filled_first)
    best = filled_first.gather(-1, _sorts.topk(codes, k, largest=False).indices)
    return Picked(values.gather(-1, best), indices.gather(-1, best))


def cumsum(x: Any, *, exclusive: bool = False, group: Any = None) -> Any:
    """Return this rank's part of the running sums."""
    x = _part("cumsum", x)
    (totals,) = _gather(group, _reductions.sum(x, dtype=_wide(x)))
    sums: Any = _scans.cumsum(x, exclusive=exclusive, dtype=_wide(x))
    sums += _reductions.sum(totals[: dist.get_rank(group)])
    return sums.to(x.dtype) if x.is_floating_point() else sums


def _added(counts: Any, group: Any) -> Any:
    dist.all_reduce(counts, group=group)
    return counts


def bincount(x: Any, length: int, *, group: Any = None) -> Any:
    """Return how often each integer in [0, length) occurs in all parts."""
    return _added(_bins.bincount(_part("bincount", x), int(length)), group)


def histogram(x: Any, bins: int, range: tuple[float, float], *, group: Any = None) -> Any:
    """Return `cask.histogram` of all parts."""
    lower, upper = range
    return _added(_bins.histogram(_part("histogram", x), bins, (lower, upper)), group)


def _cuts(codes: Any, places: Any, group: Any) -> tuple[Any, Any]:
    """Radix select on sorted `codes`. Return, by rank and place, how many items come before it, and who has it."""
    found = torch.full_like(places, torch.iinfo(codes.dtype).min)
    digits = torch.arange(256, device=codes.device)
    for shift in reversed(range(0, 8 * codes.itemsize, 8)):
        below = _added(_sorted.searchsorted(codes, (found[:, None] + (digits << shift)).to(codes.dtype)), group)
        found += (_reductions.sum(below <= places[:, None], 1) - 1) << shift
    found = found.to(codes.dtype)
    below, through = _gather(group, _sorted.searchsorted(codes, found), _sorted.searchsorted(codes, found, "right"))
    equal = through - below
    wanted = places - _reductions.sum(below, 0) - _scans.cumsum(equal, 0, exclusive=True)
    return below + torch.minimum(wanted.clamp(min=0), equal), (wanted >= 0) & (wanted < equal)


def _items_at(x: Any, lengths: Any, places: Any, descending: bool, group: Any) -> Picked:
    """A place outside the whole gets the index -1."""
    rank = dist.get_rank(group)
    codes, order = _sorts.sort_pairs(_codes(x, descending), torch.arange(x.shape[0], device=x.device))
    cuts, has_it = _cuts(codes, places.clamp(min=0), group)
    index, value = torch.full_like(places, -1), x.new_zeros(places.shape)
    if x.shape[0]:
        index = torch.where(has_it[rank] & (places >= 0), order[cuts[rank].clamp(max=x.shape[0] - 1)], -1)
        value = torch.where(index >= 0, x[index], value)
    indices, values = _gather(group, index, value)
    owner = _reductions.argmax(has_it, 0, keepdims=True)
    return Picked(values.gather(0, owner)[0], _in_whole(indices, lengths).gather(0, owner)[0])


def kth(x: Any, k: int, *, largest: bool = False, group: Any = None) -> Picked:
    """Return the item at place `k`, from 0, of the sort of all parts, and its index: 0 and -1 if there is none."""
    if k < 0:
        raise ValueError(f"cask.distributed.kth: k is {k}; it must not be negative")
    x = _part("kth", x)
    (lengths,) = _gather(group, _length(x))
    values, indices = _items_at(x, lengths, lengths.new_full((1,), k), largest, group)
    return Picked(values[0], indices[0])


def quantile(x: Any, q: Any, *, group: Any = None) -> Any:
    """Return `cask.quantile` of all parts."""
    x = _part("quantile", x)
    q = _ranks.fractions("distributed.quantile", x, q).double()
    (lengths,) = _gather(group, _length(x))
    flat, last = q.reshape(-1), _reductions.sum(lengths) - 1
    ranks = torch.where((flat >= 0) & (flat <= 1), flat * last, -1)
    places = torch.cat([ranks.floor().long(), ranks.ceil().long(), last[None]])
    values, indices = _items_at(x, lengths, places, False, group)
    (low, high), share = values[:-1].double().view(2, flat.shape[0]), ranks.frac()
    between = torch.where((high - low).isfinite(), torch.lerp(low, high, share), low * (1 - share) + high * share)
    is_none = (indices[: flat.shape[0]] < 0) | (values[-1] != values[-1])
    found = torch.where(is_none, torch.nan, torch.where(share == 0, low, between))
    return found.to(x.dtype if x.is_floating_point() else torch.float64).view(q.shape)


def _exchanged(columns: Any, descending: bool, group: Any) -> list[Any]:
    """The first column has the sorted keys. Return the rows that belong on this rank, by sender."""
    rank = dist.get_rank(group)
    (lengths,) = _gather(group, _length(columns[0]))
    cuts = _cuts(_codes(columns[0], descending), _scans.cumsum(lengths, exclusive=True), group)[0]
    counts = torch.cat([cuts, lengths[:, None]], 1).diff().cpu()
    received = [torch.empty_like(each) for each in columns]
    for target, source in zip(received, columns, strict=True):
        sizes = counts * source.itemsize
        dist.all_to_all_single(_bytes(target), _bytes(source), sizes[:, rank].tolist(), sizes[rank].tolist(), group)
    return received


def sort(x: Any, *, descending: bool = False, group: Any = None) -> Any:
    """Return this rank's part of the stable sort, as long as the part that it gave."""
    (received,) = _exchanged([_sorts.sort(_part("sort", x), descending=descending)], descending, group)
    return _sorts.sort(received, descending=descending, out=received)


def sort_pairs(keys: Any, values: Any, *, descending: bool = False, group: Any = None) -> Pairs:
    """Return the keys as `sort` would, and the values moved with them."""
    own = _sorts.sort_pairs(_part("sort_pairs", keys), _part("sort_pairs", values), descending=descending)
    keys, values = _exchanged(own, descending, group)
    return _sorts.sort_pairs(keys, values, descending=descending, out=(keys, values))
