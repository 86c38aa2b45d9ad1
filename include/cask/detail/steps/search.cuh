#pragma once

#include <cask/detail/kernels/search/needles.cuh>
#include <cask/detail/steps/each.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Search>
void search_tree(Steps& steps, Search search) {
  using Kernel = TreeSearchKernel<Search>;
  using Shape = typename Kernel::Shape;
  const std::size_t room = smaller<std::size_t>(sizeof(typename Kernel::Shared), steps.device().shared_bytes_per_block);
  int most_depth = 1;
  while (sizeof(typename Kernel::Probe) << (most_depth + 1) <= room) ++most_depth;

  search.size = frozen(steps, search.size);
  search.count = frozen(steps, search.count);
  const Shape shape(search.size.capacity, most_depth);
  typename Search::Key* index = nullptr;
  if constexpr (Shape::has_index) {
    index = steps.take<typename Search::Key>(shape.start_of(0));
    if (shape.levels > 0)
      detail::for_each(steps, Extent{shape.keys_in(1) + Shape::width}, BuildIndex<Search>{search, most_depth, index});
  }
  const Load load{divide_up<Index>(search.count.capacity, Kernel::tile_items),
                  Kernel::tile_items * std::size_t{32} * (shape.levels + 1)};
  steps.launch_in_shifts(Kernel{search, most_depth, index}, load, sizeof(typename Kernel::Probe) << most_depth);
}

template <class Search>
void search_needles(Steps& steps, Search search) {
  if constexpr (sizeof(typename Search::Key) <= 16) {
    const Index needles = search.count.capacity;
    const Index most_keys = smaller<Index>(needles, (1 << 30) / SearchTuning::most_keys_for_a_needle) *
                            SearchTuning::most_keys_for_a_needle;
    if (steps.measuring())
      search.size.capacity = smaller(search.size.capacity, most_keys);  // a smaller table may get a tree
    if (needles > steps.thresholds().halving_needles && search.size.capacity <= most_keys)
      return detail::search_tree(steps, search);
  }
  detail::for_each(steps, search.count, search);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
