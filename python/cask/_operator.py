"""One call of the compiled library, as every framework sees it. Its schema gives the roles and the outputs."""

import functools
import math
from typing import Any, NamedTuple

from ._core import Binding
from ._frameworks import ArrayApi, library_of

OPERATORS: dict[str, "Operator"] = {}


class Use(NamedTuple):
    """All that an operator is called with, but `out`."""

    arguments: tuple[Any, ...]
    axis: int | None = None
    dtype: Any = None
    wait: bool = True
    gather: Any = None
    weights: Any = None
    invariant: bool = False


def is_array(value: object) -> bool:
    # torch.compile cannot ask a symbolic number for an attribute.
    return not isinstance(value, (int, float)) and hasattr(value, "__dlpack__")


class Operator:
    """`variant` ends the name of one of several operators that serve a function. The rest is as for a Binding."""

    def __init__(
        self,
        function: str,
        call: str,
        names: tuple[str, ...],
        *,
        rows: str = "",
        wanted: tuple[bool, ...] = (),
        any_order: bool = False,
        variant: str = "",
    ) -> None:
        self.function, self.name, self.names, self.has_axis = function, function + variant, names, bool(rows)
        self.binding = Binding(function, call, names, rows=rows, wanted=wanted, any_order=any_order)
        self.roles, self.outputs, self.takes_matrix, self.counts = self.binding.describe()
        self.autocasts = function in ("sum", "cumsum", "cumprod")  # as PyTorch's do
        OPERATORS[self.name] = self

    def call(
        self,
        arguments: tuple[Any, ...],
        out: Any = None,
        axis: int | None = None,
        dtype: object = None,
        wait: bool = True,
        gather: object = None,
        weights: object = None,
        invariant: bool = False,
    ) -> Any:
        library = library_of(arguments[0])
        if self.autocasts and dtype is None and out is None:
            dtype = library.autocast_dtype(arguments[0])
        values = arguments if gather is None and weights is None else (*arguments, gather, weights)
        if dtype is None and library.is_plain(values):
            return self.binding.run(arguments, out, axis, None, wait, gather, weights, invariant)
        return self._convert(library, Use(arguments, axis, dtype, wait, gather, weights, invariant), out)

    __call__ = call  # the paths that small calls take use the method, which Python enters sooner

    def run_directly(self, use: Use, out: Any) -> Any:
        return self.binding.run(use.arguments, out, *use[1:])

    def _from_zero(self, axis: int, shape: tuple[int, ...]) -> int:
        if not -len(shape) <= axis < len(shape):
            raise ValueError(f"cask.{self.function}: axis is {axis}; it must be None or an axis of the shape {shape}")
        return axis % len(shape)

    def _convert(self, library: ArrayApi, use: Use, out: Any) -> Any:
        """Bring the dtypes that the kernels lack to ones that they have."""
        names = [library.name_of(value.dtype) if is_array(value) else "" for value in use.arguments]
        if any(name.startswith("float8") for name in names):
            return self._through_bfloat16(library, use, names, out)
        wanted = "" if use.dtype is None else library.name_of(use.dtype)
        source = self.outputs[0][2]
        if self.takes_matrix and self.outputs[0][1] == "sums" and "complex" in names[0] + wanted:
            return self._through_pairs(library, use, wanted or names[0], out)
        if library.dtype_name(wanted).startswith(("float", "bfloat")) and names[source].startswith(
            ("bool", "int", "uint")
        ):
            floats = library.cast(use.arguments[source], "float64" if wanted == "float64" else "float32")
            use = use._replace(arguments=(*use.arguments[:source], floats, *use.arguments[source + 1 :]))
        return library.run(self, use._replace(dtype=wanted or None), out)

    def _through_bfloat16(self, library: ArrayApi, use: Use, names: list[str], out: Any) -> Any:
        """It holds every 8-bit float exactly. Their sums and means are float32."""
        if out is not None:
            raise TypeError(f"cask.{self.function}: out cannot be given with 8-bit floats")
        for first, second in (("sorted", "needles"), ("a", "b"), ("keys_a", "keys_b"), ("values_a", "values_b")):
            if first in self.names and names[self.names.index(first)] != names[self.names.index(second)]:
                raise TypeError(f"cask.{self.function}: {first} and {second} must have one dtype")
        wider = "bfloat16" if self.outputs[0][1] not in ("sums", "reals") else "float32"
        arguments = tuple(
            library.cast(value, wider) if name.startswith("float8") else value
            for value, name in zip(use.arguments, names, strict=True)
        )
        results = as_list(self(arguments, None, *use[1:]))
        for place, (_, items, source) in enumerate(self.outputs):
            if items == "items" and names[source].startswith("float8"):
                if "fn" in names[source]:  # it has no infinity, which is the extreme of no items
                    namespace = library.namespace(results[place])
                    limits = namespace.finfo(use.arguments[source].dtype)
                    results[place] = namespace.clip(results[place], float(limits.min), float(limits.max))
                results[place] = library.cast(results[place], names[source])
        return from_list(results)

    def _through_pairs(self, library: ArrayApi, use: Use, dtype: str, out: Any) -> Any:
        """A complex number is a row of two reals."""
        if dtype not in ("complex64", "complex128"):
            raise TypeError(
                f"cask.{self.function}: dtype is {dtype}, but complex numbers sum only to complex64 or complex128"
            )
        x, axis = library.cast(use.arguments[0], dtype), use.axis
        if self.has_axis:
            x, axis = (x.reshape(-1), 0) if axis is None else (x, self._from_zero(axis, tuple(x.shape)))
        sums = library.as_complex(self((library.as_pairs(x), *use.arguments[1:]), None, axis, None, *use[3:]))
        return delivered(self.function, sums, out)

    def flatten(self, use: Use) -> list[Any]:
        """Return a value for each of `flat_types`: a framework's operator has a fixed list of arguments."""
        flat: list[Any] = []
        for role, name, value in zip(self.roles, self.names, use.arguments, strict=True):
            if role == "segments":
                flat += value if isinstance(value, tuple) else (value, None)
            elif role == "setting":
                if not is_array(value) and not isinstance(value, (int, float)) and not hasattr(value, "__float__"):
                    raise TypeError(f"cask.{self.function}: {name} is {value!r}; it must be a number or an array")
                flat += (0.0, value) if is_array(value) else (float(value), None)
            else:
                flat.append(bool(value) if role == "flag" else value)
        return [*flat, *use[1:]]

    def unflatten(self, flat: Any) -> Use:
        rest, arguments = iter(flat), []
        for role in self.roles:
            value = next(rest)
            second = next(rest) if role in ("segments", "setting") else None
            arguments.append(value if second is None else second if role == "setting" else (value, second))
        return Use(tuple(arguments), *rest)

    @functools.cached_property
    def flat_types(self) -> list[tuple[str, str, int | str]]:
        """Each flat value's type in PyTorch's notation, its name, and its place in a Use."""
        types = {"array": "Tensor", "segments": "Tensor", "flag": "bool", "number": "Scalar", "setting": "float"}
        flat: list[tuple[str, str, int | str]] = []
        for place, (role, name) in enumerate(zip(self.roles, self.names, strict=True)):
            name = name if name.isidentifier() else f"{role}_{place}"
            flat.append((types.get(role, "SymInt"), name, place))
            if role in ("segments", "setting"):
                flat.append(("Tensor?", "ends" if role == "segments" else f"{name}_by_row", place))
        rest = ("int?", "str?", "bool", "Tensor?", "Tensor?", "bool")
        return flat + [(kind, name, name) for kind, name in zip(rest, Use._fields[1:], strict=True)]

    def output_shapes(self, use: Use, smaller: Any = min) -> list[tuple[Any, ...]]:
        """Return the shapes before any is cut to a count. They may be symbolic, which the extension's own cannot."""
        by_role = dict(zip(self.roles, use.arguments, strict=True))
        arrays = [value for role, value in zip(self.roles, use.arguments, strict=True) if role == "array"]
        shape = tuple(arrays[0].shape) if arrays else ()
        groups: tuple[Any, ...] = ()
        row: tuple[Any, ...] = ()
        if "size" in by_role:
            items = (by_role["size"],)
        elif use.axis is not None:
            along = self._from_zero(use.axis, shape)
            groups, items, row = shape[:along], shape[: along + 1], shape[along + 1 :]
        elif self.takes_matrix and not self.has_axis:
            items, row = shape[:1] if use.gather is None else tuple(use.gather.shape), shape[1:]
        else:
            items = (math.prod(shape),)
        if "segments" in by_role:
            offsets = by_role["segments"]
            groups = (offsets[0].shape[0] if isinstance(offsets, tuple) else offsets.shape[0] - 1,)
        other = tuple(arrays[len(arrays) // 2].shape) if arrays else ()
        n, m, slots = math.prod(items), math.prod(other), by_role.get("integer", 0)
        by_length = {
            "items": items,
            "items and total": (n + 1,),
            "kept": (n,),
            "one": groups,
            "slots": (*groups, slots),
            "slots and total": (*groups, slots + 1),
            "other items": other,
            "both": (n + m,),
            "kept of both": (n + m,),
            "kept of fewer": (smaller(n, m),),
        }
        return [(*by_length[length], *row) for length, _, _ in self.outputs]


def as_list(results: Any) -> list[Any]:
    return list(results) if isinstance(results, tuple | list) else [results]


def from_list(results: Any) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


def delivered(function: str, result: Any, out: Any) -> Any:
    """Return `result`, or `out` with its items. It is for results that no kernel writes as they are."""
    if out is None:
        return result
    library = library_of(result)
    if library_of(out) is not library or out.dtype != result.dtype:
        raise TypeError(f"cask.{function}: out must be an array of the same library, and hold {result.dtype}")
    if refusal := library.why_unwritable(out):
        raise refusal[0](f"cask.{function}: out {refusal[1]}")
    if out.shape != result.shape:
        raise ValueError(f"cask.{function}: out has shape {tuple(out.shape)}; it must have {tuple(result.shape)}")
    library.assign(out, result)
    return out
