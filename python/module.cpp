#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <nanobind/typing.h>

#include "call.hpp"
#include "device.hpp"
#include "xla.hpp"

namespace cask::python {

#if defined(CASK_SIMULATOR)
void add_simulated_memory(nb::module_& module);
#endif

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  // The package's bindings last as long as the process, which nanobind would report at its exit.
  nb::set_leak_warnings(false);

  // The signatures are spelled out, since the stub is generated from them and needs the type variable.
  module.attr("Result") = nb::type_var("Result");
  nb::class_<Binding>(module, "Binding", "Ties a Python function to a call's schema, and so to its kernels.")
      .def(nb::init<const char*, const char*, const nb::tuple&, const char*, const nb::tuple&, bool>(),
           nb::arg("function"), nb::arg("call"), nb::arg("names"), nb::kw_only(), nb::arg("rows") = "",
           nb::arg("wanted") = nb::tuple(), nb::arg("any_order") = false,
           nb::sig("def __init__(self, function: str, call: str, names: tuple[str, ...], *, rows: str = '', "
                   "wanted: tuple[bool, ...] = (), any_order: bool = False) -> None"),
           "`names` are the function's own for the schema's parameters, without the outputs and n.\n\n"
           "`rows` is the call that serves an axis; `call` is empty if there is no other. `wanted` tells for "
           "each output whether to make it. `any_order` is for a top-k.")
      .def(
          "run",
          [](const Binding& binding, const nb::tuple& arguments, nb::handle out, nb::handle axis, nb::handle dtype,
             bool wait, nb::handle gather, nb::handle weights, bool invariant) {
            return Call(binding, arguments, axis, {gather, weights}, !out.is_none()).run(out, dtype, wait, invariant);
          },
          nb::arg("arguments"), nb::arg("out").none(), nb::arg("axis").none(), nb::arg("dtype").none(), nb::arg("wait"),
          nb::arg("gather").none(), nb::arg("weights").none(), nb::arg("invariant"),
          nb::sig(
              "def run(self, arguments: tuple[object, ...], out: object, axis: int | None, dtype: object, wait: bool, "
              "gather: object, weights: object, invariant: bool) -> typing.Any"),
          "Check the arguments, which follow `names`, make the outputs that `out` lacks, run, and return them.")
      .def(
          "plan",
          [](const Binding& binding, const nb::tuple& arguments, nb::handle axis, nb::handle dtype, nb::handle gather,
             nb::handle weights, bool invariant) {
            return Call(binding, arguments, axis, {gather, weights}, false).plan(dtype, invariant);
          },
          nb::arg("arguments"), nb::arg("axis").none(), nb::arg("dtype").none(), nb::arg("gather").none(),
          nb::arg("weights").none(), nb::arg("invariant"),
          nb::sig("def plan(self, arguments: tuple[object, ...], axis: int | None, dtype: object, gather: object, "
                  "weights: object, invariant: bool) -> tuple[typing.Any, bytes]"),
          "Do as `run` does without a wait, but on placeholders. Return the outputs, and the plan for `xla_handler`.")
      .def("describe", &Binding::describe,
           nb::sig("def describe(self) -> tuple[tuple[str, ...], tuple[tuple[str, str, int], ...], bool, bool]"),
           "Return the arguments' roles, the outputs, whether it takes a matrix, and whether it counts what it keeps.");

  nb::class_<Placeholder>(module, "Placeholder", "An array that a tracer knows by its shape and dtype alone.")
      .def(nb::init<std::uintptr_t, detail::Dimensions, std::string>(), nb::arg("number"), nb::arg("shape"),
           nb::arg("dtype"))
      .def_ro("shape", &Placeholder::shape)
      .def_ro("dtype", &Placeholder::dtype);
  module.def("xla_handler", [] { return nb::capsule(xla_handler()); }, nb::sig("def xla_handler() -> object"));

  module.def(
      "on_device",
      [](int device, const nb::callable& work) {
        DeviceScope scope;
        check(detail::report_cuda(scope.enter(device), "on_device"));
        return work();
      },
      nb::sig("def on_device(device: int, work: collections.abc.Callable[[], Result], /) -> Result"));

  module.def(
      "pool_stats",
      [] {
        check(detail::report_cuda(use_current_device(), "PoolStats"));
        PoolUsage usage;
        check(detail::report_cuda(detail::read_pool_usage(&usage), "PoolStats"));
        return nb::make_tuple(usage.reserved_bytes, usage.kept_bytes, usage.graph_bytes, usage.limit_bytes);
      },
      nb::sig("def pool_stats() -> tuple[int, int, int, int]"));
  module.def("trim_pool", [] {
    check(detail::report_cuda(use_current_device(), "TrimPool"));
    check(TrimPool());
  });
  module.def("set_pool_limit", [](std::size_t bytes) {
    check(detail::report_cuda(use_current_device(), "SetPoolLimit"));
    check(SetPoolLimit(bytes));
  });
  module.def("version",
             [] { return nb::str("{}.{}.{}").format(CASK_VERSION_MAJOR, CASK_VERSION_MINOR, CASK_VERSION_PATCH); });
#if defined(CASK_SIMULATOR)
  add_simulated_memory(module);
#endif
}

}  // namespace cask::python
