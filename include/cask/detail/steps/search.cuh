#pragma once

#include <cask/detail/kernels/search/needles.cuh>
#include <cask/detail/steps/each.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Search>
void search_tree(Steps& steps, Search search) {
  using Kernel = TreeSearchKernel<Search>;
  using Tree = typename Kernel::Tree;
  using Shape = typename Kernel::Shape;
  constexpr std::size_t probe_bytes = sizeof(typename Kernel::Probe), hinted_bytes = probe_bytes + Shape::width;
  const auto depth_within = [&](std::size_t bytes, std::size_t each) {
    int depth = 1;
    while (each << (depth + 1) <= smaller<std::size_t>(bytes, steps.device().shared_bytes_per_block)) ++depth;
    return depth;
  };

  search.size = frozen(steps, search.size);
  search.count = frozen(steps, search.count);
  Tree index{depth_within(SearchTuning::top_bytes, probe_bytes)};
  const Shape shape(search.size.capacity, index.most_depth);
  std::size_t shared_bytes =
      probe_bytes << (shape.levels > 0 && search.size.device_bytes == 0 ? shape.depth : index.most_depth);
  if (Tree::may_hint && shape.levels >= 2 &&
      search.count.capacity > SearchTuning::hinted_needles * steps.thresholds().halving_needles) {
    const int depth = depth_within(SearchTuning::hinted_bytes, hinted_bytes);
    index.hints = steps.take<typename Tree::Hint>(Index{1} << depth);
    if (shape.depth <= depth && shape.n <= SearchTuning::cached_bytes / static_cast<int>(probe_bytes)) {
      index.most_hinted_depth = shape.depth;
      shared_bytes = larger(shared_bytes, hinted_bytes << shape.depth);
    }
  }
  if constexpr (Shape::has_index) {
    index.keys = steps.take<typename Search::Key>(shape.start_of(0));
    if (shape.levels > 0)
      detail::for_each(steps, Extent{shape.keys_in(1) + Shape::width}, BuildIndex<Search>{search, index});
  }
  const Load load{divide_up<Index>(search.count.capacity, Kernel::tile_items),
                  Kernel::tile_items * (12 + std::size_t{32} * shape.levels)};
  steps.launch_in_shifts(Kernel{search, index}, load, shared_bytes);
}

template <class Search>
void search_needles(Steps& steps, Search search) {
  if constexpr (sizeof(typename Search::Key) <= 16) {
    const Index needles = search.count.capacity;
    const Index most_keys = smaller<Index>(needles, (1 << 30) / SearchTuning::most_keys_for_a_needle) *
                            SearchTuning::most_keys_for_a_needle;
    if (steps.measuring())
      search.size.capacity = smaller(search.size.capacity, most_keys);  // a smaller table may get a tree
    const bool is_short = search.size.capacity <= SearchTuning::short_table_bytes / Index{sizeof(typename Search::Key)};
    const Index few = steps.thresholds().halving_needles * (is_short ? SearchTuning::short_table_needles : 1);
    if (needles > few && search.size.capacity <= most_keys) return detail::search_tree(steps, search);
  }
  detail::for_each(steps, search.count, search);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
