// How each sort's arrays come in its arguments. `Engine::sort(steps, arrays, others...)` takes them from there.
#pragma once

#include <cask/detail/calls/invoke.cuh>
#include <cask/detail/steps/sort_keys.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Engine, class Arrays, class... Others>
void sort_if_wanted([[maybe_unused]] Steps& steps, [[maybe_unused]] const Arrays& arrays,
                    [[maybe_unused]] const Others&... others) {
  if constexpr (Arrays::has_outputs) Engine::sort(steps, arrays, others...);
}

template <class Engine>
struct OfKeys : Engine {
  template <class In, class Out, class... Others>
  static void run(Steps& steps, const In& in, const Out& out, const Others&... others) {
    detail::sort_if_wanted<Engine>(steps, detail::arrays_to_sort(in, out), others...);
  }
};

template <class Engine>
struct OfPairs : Engine {
  template <class Keys, class OutKeys, class Values, class OutValues, class... Others>
  static void run(Steps& steps, const Keys& keys, const OutKeys& out_keys, const Values& values,
                  const OutValues& out_values, const Others&... others) {
    detail::sort_if_wanted<Engine>(steps, detail::arrays_to_sort(keys, out_keys, values, out_values), others...);
  }
};

template <class Engine>
struct OfIndices : Engine {
  template <class Keys, class OutIndices, class... Others>
  static void run(Steps& steps, const Keys& keys, const OutIndices& out_indices, const Others&... others) {
    detail::sort_if_wanted<Engine>(steps, detail::arrays_to_sort(keys, None{}, OwnIndices{}, out_indices), others...);
  }
};

template <class Engine>
struct OfKeysAndIndices : Engine {
  template <class In, class Out, class OutIndices, class... Others>
  static void run(Steps& steps, const In& in, const Out& out, const OutIndices& out_indices, const Others&... others) {
    detail::sort_if_wanted<Engine>(steps, detail::arrays_to_sort(in, out, OwnIndices{}, out_indices), others...);
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
