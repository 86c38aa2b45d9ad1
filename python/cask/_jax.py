"""JAX. Under a transformation a call is planned on placeholders, and XLA runs the plan through its FFI."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ._batching import run_batch
from ._core import Placeholder, xla_handler
from ._frameworks import ArrayApi, Refusal
from ._gradients import Backward
from ._operator import Operator, Use, as_list, from_list, is_array

_TARGET = "cask"
_PLATFORMS = ["CUDA"]


def _allowed(dtype: str) -> str:
    """Without jax_enable_x64, JAX has 32 bits in the place of 64."""
    return str(jax.dtypes.canonicalize_dtype(dtype).name)


def _holds_tracer(values: tuple[Any, ...]) -> bool:
    # Inside jit even a new array is a tracer, so no output could be made for constants.
    return any(isinstance(each, jax.core.Tracer) for each in (*jax.tree.leaves(values), jnp.zeros(())))


def _is_real(array: Any) -> bool:
    return bool(jnp.issubdtype(array.dtype, jnp.floating))


class Planning(ArrayApi):
    """Placeholders are numbered as XLA will pass their arrays: the arguments, and then the results."""

    def empty(self, like: Any, shape: tuple[int, ...], dtype: str) -> Any:
        return like.another(shape, _allowed(dtype))


class _Planned(Placeholder):
    def __init__(self, family: list["_Planned"], shape: tuple[int, ...], dtype: str) -> None:
        super().__init__(len(family), shape, dtype)
        self.family = family
        family.append(self)

    def another(self, shape: tuple[int, ...], dtype: str) -> "_Planned":
        return _Planned(self.family, shape, dtype)


class _Traced:
    """One use of an operator, as a function of its arrays."""

    def __init__(self, operator: Operator, use: Use) -> None:
        flat = operator.flatten(use._replace(wait=False))
        types = [kind for kind, _, _ in operator.flat_types]
        self.operator = operator
        self.places = [place for place, value in enumerate(flat) if is_array(value) and "Tensor" in types[place]]
        self.arrays = [flat[place] for place in self.places]
        self.others = [None if place in self.places else value for place, value in enumerate(flat)]

    def flat(self, arrays: Any) -> list[Any]:
        by_place = dict(zip(self.places, arrays, strict=True))
        return [by_place.get(place, value) for place, value in enumerate(self.others)]

    def call(self, *arrays: Any) -> list[Any]:
        family: list[_Planned] = []
        use = self.operator.unflatten(self.flat([_Planned(family, each.shape, each.dtype.name) for each in arrays]))
        outputs, plan = self.operator.binding.plan(
            use.arguments, use.axis, use.dtype, use.gather, use.weights, use.invariant
        )
        results = [jax.ShapeDtypeStruct(each.shape, jnp.dtype(each.dtype)) for each in as_list(outputs)]
        while _PLATFORMS:
            jax.ffi.register_ffi_target(_TARGET, xla_handler(), platform=_PLATFORMS.pop())
        return list(jax.ffi.ffi_call(_TARGET, results)(*arrays, plan=np.frombuffer(plan, np.uint8)))

    def call_batch(self, size: int, batched: list[bool], *arrays: Any) -> tuple[list[Any], list[bool]]:
        varying = [place for place, is_batched in zip(self.places, batched, strict=True) if is_batched]
        flat = self.flat(arrays)

        def call_member(members: list[Any]) -> list[Any]:
            by_place = dict(zip(varying, members, strict=True))
            return self.function()(*(by_place.get(place, flat[place]) for place in self.places))

        results = run_batch(
            JAX,
            self.operator,
            flat,
            [place in varying for place in range(len(flat))],
            lambda use: _Traced(self.operator, use).run(),
        )
        if results is None:
            results = jax.lax.map(call_member, [flat[place] for place in varying])
        return results, [True] * len(results)

    def backward(self, saved: tuple[Any, Any], grads: list[Any]) -> tuple[Any, ...]:
        arrays, outputs = saved
        backward = Backward(JAX, self.operator, self.operator.unflatten(self.flat(arrays)), outputs, grads)
        types, has_gradient = self.operator.flat_types, any(map(_is_real, outputs))
        return tuple(
            backward.gradient(types[place][2]) if has_gradient and _is_real(array) else None
            for place, array in zip(self.places, arrays, strict=True)
        )

    def function(self) -> Any:
        batchable = jax.custom_batching.custom_vmap(self.call)
        batchable.def_vmap(self.call_batch)
        function = jax.custom_vjp(lambda *arrays: batchable(*arrays))

        def forward(*arrays: Any) -> tuple[Any, Any]:
            outputs = function(*arrays)
            return outputs, (arrays, outputs)

        function.defvjp(forward, self.backward)
        return function

    def run(self) -> list[Any]:
        return self.function()(*self.arrays)


class Jax(ArrayApi):
    def why_unwritable(self, array: Any) -> Refusal | None:
        return TypeError, "cannot be written; leave it out"

    def is_plain(self, values: tuple[Any, ...]) -> bool:
        return super().is_plain(values) and not _holds_tracer(values)

    def run(self, operator: Operator, use: Use, out: Any) -> Any:
        if not _holds_tracer(use):
            return operator.run_directly(use, out)
        if out is not None:
            raise TypeError(f"cask.{operator.function}: out cannot be written; leave it out")
        results = _Traced(operator, use).run()
        if not operator.counts or not use.wait:
            return from_list(results)
        try:
            count = int(results.pop())  # under grad alone, it has a value
        except jax.errors.JAXTypeError as error:
            raise RuntimeError(f"cask.{operator.function}: wait must be False inside jit or vmap") from error
        return from_list(
            [
                each[:count] if length.startswith("kept") else each
                for each, (length, _, _) in zip(results, operator.outputs, strict=True)
            ]
        )

    def namespace(self, like: Any) -> Any:
        return jnp

    def dtype(self, like: Any, name: str) -> Any:
        return jnp.dtype(_allowed(name))

    def make(self, function: str, like: Any, dtype: str, *arguments: object) -> Any:
        device = like.device if isinstance(like, jax.Array) and not _holds_tracer((like,)) else None
        return getattr(jnp, function)(*arguments, dtype=_allowed(dtype), device=device)

    def detach(self, array: Any) -> Any:
        return jax.lax.stop_gradient(array)

    def as_complex(self, pairs: Any) -> Any:
        return jax.lax.complex(pairs[..., 0], pairs[..., 1])


JAX = Jax()
PLANNING = Planning()
