// The small steps between engines.
#pragma once

#include <cask/detail/kernels/each.cuh>
#include <cask/detail/runtime/steps.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Body>
void for_each(Steps& steps, const Extent& count, const Body& body, Index scale = 1) {
  using Kernel = EachKernel<Body>;
  const Index rounds = divide_up<Index>(count.capacity * scale, Kernel::threads);
  steps.launch(Kernel{body, count, scale}, smaller(rounds, clamped<Index>(rounds / 16, 1 << 16, 1 << 20)));
}

/// For many items that each wait for memory. Its blocks are few, so that a count of 0 on the device costs little.
template <class Body>
void load_then_store(Steps& steps, const Extent& count, const Body& body) {
  using Kernel = LoadThenStoreKernel<Body>;
  const Index tiles = divide_up<Index>(count.capacity, Kernel::tile_items);
  const Index each = larger(clamped<Index>(tiles >> 13, 1, 16), tiles >> 24);
  steps.launch(Kernel{body, count, static_cast<int>(each)}, divide_up(tiles, each));
}

template <class In>
item_t<In>* scratch_copy(Steps& steps, const In& in, const Extent& count, Index scale = 1) {
  auto* const copy = steps.take<item_t<In>>(count.capacity * scale);
  detail::for_each(steps, count, CopyItem<In, item_t<In>*>{in, copy}, scale);
  return copy;
}

/// A kernel and not a memset, which the launch after it would have to wait longer for.
template <class T>
void clear(Steps& steps, T* items, Index count) {
  detail::load_then_store(steps, Extent{count}, ZeroItem<T>{items});
}

/// The count that an earlier kernel leaves in a member of `plan`, which is null while scratch is sized.
template <class Plan>
Extent planned(Index capacity, const Plan* plan, Index Plan::* member) {
  return {capacity, plan == nullptr ? nullptr : &(plan->*member), sizeof(Index), true};
}

/// A count that stays as it is. Blocks that wait for each other must agree on it, even if the caller's changes under
/// them.
CASK_EITHER_SIDE
template <class Body = ReadCount, class AnySteps>  // `Body`, so that only its users compile its kernel
CASK_HOST_DEVICE Extent frozen(AnySteps& steps, const Extent& count) {
  auto* const copy = steps.template take<Index>(1);
  if (count.device_bytes == 0) return count;
  steps.launch(EachKernel<Body>{{count, copy}, Extent{1}, 1}, 1);
  return {count.capacity, copy, sizeof(Index), true};
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
