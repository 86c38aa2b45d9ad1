"""PyTorch's own samples for each operator that cask has. A sample may be refused, but never answered wrongly."""

import warnings

import pytest
from conftest import DEVICE, SIMULATED

import cask

DTYPES = ["float32"] if SIMULATED else "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64".split()
ROUGH = {"rtol": 0.03, "atol": 0.3}  # PyTorch rounds the partial results of a 16-bit scan


def reduction(call):
    return lambda x, dim=None, keepdim=False, **rest: call(
        x, None if dim in ((), []) else dim, keepdims=keepdim, **rest
    )


def with_indices(call, arg_call):
    return lambda *args, **kwargs: (reduction(call)(*args, **kwargs), reduction(arg_call)(*args, **kwargs))


def lower_median(x, dim=None, keepdim=False):
    length = x.numel() if dim is None or x.ndim == 0 else x.shape[dim]
    return cask.kth(x, (length - 1) // 2, dim, keepdims=keepdim).values


def quantile(x, q, dim=None, keepdim=False, interpolation="linear"):
    if interpolation != "linear":
        raise TypeError("cask interpolates linearly")
    return cask.quantile(x, q, dim, keepdims=keepdim)


def without_dim(call):
    return lambda x, sorted=True, dim=None, **rest: call(x, **rest) if dim is None else NotImplemented


def bincount(x, weights=None, minlength=0):
    return cask.bincount(
        x, max(minlength, int(x.max()) + 1) if minlength and x.numel() else minlength or None, weights=weights
    )


def nonzero(x, as_tuple=False):
    import torch

    return cask.nonzero(x) if as_tuple else torch.stack(cask.nonzero(x), 1)[:, : x.ndim]


def bucketize(x, boundaries, out_int32=False, right=False):
    found = cask.searchsorted(boundaries, x, "right" if right else "left")
    return found.int() if out_int32 else found


# By OpInfo's name: the same in cask's words. Where cask gives one part of two, the first is compared.
CALLS = {
    "sum": reduction(cask.sum),
    "amin": reduction(cask.min),
    "amax": reduction(cask.max),
    "argmin": reduction(cask.argmin),
    "argmax": reduction(cask.argmax),
    "min.reduction_with_dim": with_indices(cask.min, cask.argmin),
    "max.reduction_with_dim": with_indices(cask.max, cask.argmax),
    "cumsum": cask.cumsum,
    "cumprod": cask.cumprod,
    "cummin": cask.cummin,
    "cummax": cask.cummax,
    "sort": lambda x, dim=-1, descending=False, stable=True: cask.sort(x, dim, descending=descending),
    "argsort": lambda x, dim=-1, descending=False, stable=True: cask.argsort(x, dim, descending=descending),
    "topk": lambda x, k, dim=-1, largest=True, sorted=True: cask.topk(x, k, dim, largest=largest).values,
    "kthvalue": lambda x, k, dim=-1, keepdim=False: cask.kth(x, k - 1, dim, keepdims=keepdim).values,
    "median": lower_median,
    "quantile": quantile,
    "masked_select": lambda x, mask: cask.compress(mask, x),
    "nonzero": nonzero,
    "unique": without_dim(cask.unique),
    "unique_consecutive": without_dim(cask.unique_consecutive),
    "bincount": bincount,
    "histc": lambda x, bins=100, min=0, max=0: cask.histogram(x, bins, (min, max) if min < max else None),
    "bucketize": bucketize,
    "isin": lambda x, others, assume_unique=False, invert=False: cask.isin(x, others, invert=invert),
    "repeat_interleave": lambda x, repeats, dim=None, output_size=None: cask.repeat(x, repeats, dim, size=output_size),
}


def parts_of(result):
    return list(result) if isinstance(result, tuple) else [result]


def expected_for(torch, info, sample):
    if info.name == "argsort":
        dim, descending = [*sample.args, *(-1, False)[len(sample.args) :]]
        options = {"dim": dim, "descending": descending, **sample.kwargs, "stable": True}
        return torch.argsort(sample.input, **options)
    return info.op(sample.input, *sample.args, **sample.kwargs)


def test_no_sample_is_wrong_and_few_are_refused(torch):
    pytest.importorskip("expecttest")
    from torch.testing._internal.common_methods_invocations import op_db

    infos = [info for info in op_db if info.full_name in CALLS]
    assert len(infos) == len(CALLS)
    accepted, refused = 0, []
    for info in infos:
        supported = info.supported_dtypes(DEVICE)
        if info.name == "histc":  # cask rounds the edges of 16-bit bins as NumPy does, and PyTorch the items
            supported = supported - {torch.float16, torch.bfloat16}
        for dtype in [getattr(torch, name) for name in DTYPES if getattr(torch, name) in supported] or [torch.int64]:
            for sample in info.sample_inputs(DEVICE, dtype):
                try:
                    found = CALLS[info.full_name](sample.input, *sample.args, **sample.kwargs)
                except (TypeError, ValueError) as error:
                    refused.append(f"{info.name}: {error}")
                    continue
                if found is NotImplemented:
                    continue
                accepted += 1
                for ours, theirs in zip(parts_of(found), parts_of(expected_for(torch, info, sample)), strict=False):
                    slack = (
                        ROUGH
                        if dtype in (torch.float16, torch.bfloat16) and info.name in ("sum", "cumsum", "cumprod")
                        else {}
                    )
                    torch.testing.assert_close(
                        ours,
                        theirs,
                        check_dtype=info.name not in ("histc", "bincount"),
                        equal_nan=True,
                        **slack,
                        msg=lambda text, info=info, sample=sample: f"{info.name} of {sample}: {text}",
                    )
    warnings.warn(f"{accepted} samples accepted, and {len(refused)} refused", stacklevel=1)
    assert accepted >= 19 * len(refused), refused
