#include "call.hpp"

namespace cask::python {

#if defined(CASK_SIMULATOR)
void add_simulated_memory(nb::module_& module);
#endif

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using detail::Operation;
  nb::enum_<Operation>(module, "Operation")
      .value("SUM", Operation::sum)
      .value("INCLUSIVE_SUM", Operation::inclusive_sum)
      .value("EXCLUSIVE_SUM", Operation::exclusive_sum)
      .value("OFFSETS", Operation::offsets)
      .value("INCLUSIVE_SUM_BY_KEY", Operation::inclusive_sum_by_key)
      .value("EXCLUSIVE_SUM_BY_KEY", Operation::exclusive_sum_by_key)
      .value("MIN", Operation::min)
      .value("MAX", Operation::max)
      .value("ARG_MIN", Operation::arg_min)
      .value("ARG_MAX", Operation::arg_max)
      .value("FLAGGED_SELECT", Operation::flagged_select)
      .value("NONZERO", Operation::nonzero)
      .value("UNIQUE", Operation::unique)
      .value("UNIQUE_BY_KEY", Operation::unique_by_key)
      .value("RUN_LENGTH_ENCODE", Operation::run_length_encode)
      .value("SORT", Operation::sort)
      .value("SORT_PAIRS", Operation::sort_pairs)
      .value("ARG_SORT", Operation::arg_sort)
      .value("TOP_K", Operation::top_k)
      .value("COUNTING_SORT", Operation::counting_sort)
      .value("BINCOUNT", Operation::bincount)
      .value("HISTOGRAM", Operation::histogram);

  const auto any = nb::arg().none();
  nb::class_<Call>(module, "Call")
      .def(nb::init<const char*, const char*, nb::handle>(), nb::arg(), nb::arg(), any)
      .def_prop_ro("shape", &Call::shape)
      .def_prop_ro("size", &Call::size)
      .def_prop_ro("dtype", &Call::dtype)
      .def("along", &Call::along, any)
      .def("segments", &Call::segments, any)
      .def("second", &Call::second, nb::arg(), any)
      .def("need_integers", &Call::need_integers)
      .def("bounds", &Call::bounds, any, any)
      .def("output", &Call::output, nb::arg(), any, nb::arg(), nb::arg())
      .def("second_output", &Call::second_output, nb::arg(), any, nb::arg(), nb::arg())
      .def("sums", &Call::sums, any, nb::arg(), any)
      .def("run", &Call::run, nb::arg("operation"), nb::arg("k") = 0, nb::arg("descending") = false)
      .def("run_counting", &Call::run_counting);

  // A small reduction is so short that each crossing from Python shows, so these make one.
  module.def(
      "reduce",
      [](const char* name, Operation operation, nb::handle x, nb::handle axis, nb::handle dtype, nb::handle out) {
        Call call(name, "x", x);
        return call.reduce(operation, call.along(axis), dtype, out);
      },
      nb::arg(), nb::arg(), any, any, any, any);
  module.def(
      "reduce_segments",
      [](const char* name, Operation operation, nb::handle x, nb::handle offsets, nb::handle dtype, nb::handle out) {
        Call call(name, "x", x);
        return call.reduce(operation, nb::make_tuple(call.segments(offsets)), dtype, out);
      },
      nb::arg(), nb::arg(), any, any, any, any);

  module.def("pool_stats", [] {
    PoolUsage usage;
    check(detail::report_cuda(detail::read_pool_usage(&usage), "PoolStats"));
    return nb::make_tuple(usage.reserved_bytes, usage.kept_bytes, usage.graph_bytes, usage.limit_bytes);
  });
  module.def("trim_pool", [] { check(TrimPool()); });
  module.def("set_pool_limit", [](std::size_t bytes) { check(SetPoolLimit(bytes)); });
  module.attr("version") = nb::str("{}.{}.{}").format(CASK_VERSION_MAJOR, CASK_VERSION_MINOR, CASK_VERSION_PATCH);
#if defined(CASK_SIMULATOR)
  add_simulated_memory(module);
#endif
}

}  // namespace cask::python
