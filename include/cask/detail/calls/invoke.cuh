// From a public call to its steps. `Call` is its declaration in schemas.hpp, and `Engine::run(steps, arguments...)`
// enqueues it once all checks have passed. That takes a Count as its Extent, and a HostResult as a pointer.
#pragma once

#include <cask/detail/calls/checks.hpp>
#include <cask/detail/calls/schemas.hpp>
#include <cask/detail/runtime/steps.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// An Engine with a check that no schema can state derives from this, and has `check(call, arguments...)`.
struct WithOwnCheck {};

/// The checked arguments of a call, as the body of its steps. A braced list fills it from left to right.
template <int Place, class T>
struct Passed {
  T value;
};

template <class Engine, class... Values>
struct EngineRun : Values... {
  CASK_EITHER_SIDE
  template <class AnySteps>
  CASK_HOST_DEVICE void operator()(AnySteps& steps) const {
    Engine::run(steps, static_cast<const Values&>(*this).value...);
  }
};

CASK_EITHER_SIDE
template <class Call, class Engine, class AnySteps, class Caller, int... Places, class... Arguments>
CASK_HOST_DEVICE cudaError_t check_and_run(Caller& call, std::integer_sequence<int, Places...>,
                                           const Arguments&... arguments) {
  Checks<Call, Caller, Arguments...> checks(call);
  (checks.template size<Places>(arguments), ...);
  (checks.template input<Places>(arguments), ...);
  const EngineRun<Engine, Passed<Places, decltype(checks.template output<Places>(arguments))>...> run{
      {checks.template output<Places>(arguments)}...};
  if constexpr (std::is_base_of_v<WithOwnCheck, Engine> && std::is_base_of_v<Invocation, Caller>) {
    Engine::check(call, arguments...);
  }
  return detail::run_steps<AnySteps>(call, run);
}

template <class Call, class Engine, class... Arguments>
cudaError_t invoke([[maybe_unused]] const Options& options, [[maybe_unused]] const Arguments&... arguments) {
  if constexpr (fits_schema<Call, Arguments...>) {
    Invocation call(Call::schema.name, options);
    return detail::check_and_run<Call, Engine, Steps>(call, std::make_integer_sequence<int, sizeof...(Arguments)>{},
                                                      arguments...);
  } else {
    return cudaErrorInvalidValue;
  }
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
