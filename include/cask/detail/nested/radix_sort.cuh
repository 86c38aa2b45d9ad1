#pragma once

#include <cask/detail/kernels/sort/block/block_sort.cuh>
#include <cask/detail/steps/each.cuh>
#include <cask/detail/steps/merge_sort.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// RadixSort from a kernel. It merges: a kernel cannot ask for the shared memory that the faster engines need.
struct RadixSortingInKernel {
  CASK_EITHER_SIDE
  template <class AnySteps, class In, class Out>
  CASK_HOST_DEVICE static void run(AnySteps& steps, [[maybe_unused]] const In& in, [[maybe_unused]] const Out& out,
                                   [[maybe_unused]] const Extent& n, [[maybe_unused]] const cask::Order& direction) {
    using Key = item_t<In>;
    if constexpr (std::is_pointer_v<In> && std::is_same_v<Out, Key*> && is_simple_key<Key>) {
      using Bits = unsigned_t<sizeof(Key)>;
      const auto order = radix_order<Key>(ordering_of(direction));
      using Plain = Columns<std::decay_t<decltype(order)>, None>;
      const Plain columns{order, reinterpret_cast<const Bits*>(in), nullptr, reinterpret_cast<Bits*>(out), nullptr};
      if (n.capacity <= SmallBlockShape::capacity) {
        return steps.launch(PieceSortKernel<Plain, SmallBlockShape>{columns, Pieces::whole(n)}, first_item(n.capacity));
      }
      detail::merge_sort(steps, columns, frozen(steps, n),
                         {{columns.out_keys, nullptr}, {steps.template take<Bits>(n.capacity), nullptr}});
    } else {
      steps.refuse("in a kernel, in and out must be pointers to one type of number, of up to 64 bits");
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
