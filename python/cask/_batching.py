"""vmap, for PyTorch and JAX alike."""

import math
from collections.abc import Callable
from typing import Any

from ._frameworks import ArrayApi
from ._operator import Operator, Use, is_array


def run_batch(
    library: ArrayApi, operator: Operator, flat: list[Any], batched: list[bool], run: Callable[[Use], Any]
) -> list[Any] | None:
    """`run` the operator once for a whole batch, which is the first axis of the results and of the `batched` values.

    Return None if the call has to be made for each member.
    """
    names = [name for _, name, _ in operator.flat_types]
    varying = {name for name, is_batched in zip(names, batched, strict=True) if is_batched}
    member = flat[batched.index(True)]
    namespace, size = library.namespace(member), member.shape[0]
    if operator.has_axis and "q" not in varying:
        flat = [
            namespace.broadcast_to(value, (size, *value.shape))
            if is_array(value) and name not in varying and name != "q"
            else value
            for name, value in zip(names, flat, strict=True)
        ]
        use = operator.unflatten(flat)
        if use.axis is not None:
            if not 1 - flat[0].ndim <= use.axis < flat[0].ndim - 1:
                return None  # each member's call will refuse it
            use = use._replace(axis=use.axis if use.axis < 0 else use.axis + 1)
        else:
            rows = [
                value.reshape(size, math.prod(value.shape[1:])) if is_array(value) and name != "q" else value
                for name, value in zip(operator.names, use.arguments, strict=True)
            ]
            use = use._replace(arguments=tuple(rows), axis=-1)
        return list(run(use))
    use = operator.unflatten(flat)
    if operator.takes_matrix and varying == {"x"} and member.ndim > 1:  # the batch makes the rows wider
        wide = (library.move_axis(use.arguments[0], 0, -1), *use.arguments[1:])
        return [library.move_axis(each, -1, 0) for each in run(use._replace(arguments=wide))]
    if varying == {"needles"}:
        return list(run(use))
    return None
