// The reductions and scans that a caller's kernel makes, of one item or several from each thread of a group.
#pragma once

#include <cask/detail/kernels/block/groups.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class T, class Op>
CASK_DEVICE auto block_operator(Op op) {
  static_assert(is_plain<T>, "cask: items must be trivially copyable");
  if constexpr (is_number<T> && is_own_operator<known_operator_t<Op, T>>) {
    return Numeric<widened_t<T>, known_operator_t<Op, T>>{};
  } else {
    return Bare<T, Op>{op};
  }
}

/// Replaces each item by the fold of those through it, or if there is an `init`, of that and those before it.
template <class Group, int N, class T, class Op, class Init>
CASK_DEVICE void scan_in_group(T* items, Op op, [[maybe_unused]] const Init& init, T* total) {
  const auto monoid = detail::block_operator<T>(op);
  using Value = typename decltype(monoid)::Value;
  using Item = typename decltype(monoid)::Item;
  const auto put = [&](T* place, const Value& value) { detail::write(place, 0, monoid.lower(value)); };
  Array<Value, N> through;
  CASK_UNROLL
  for (int i = 0; i < N; ++i) {
    const Value value = monoid.lift(detail::convert<Item>(items[i]));
    through[i] = i == 0 ? value : monoid(through[i - 1], value);
  }
  constexpr bool is_plain_scan = is_none<Init> && N == 1;
  Scanned<Value> threads = Group::template scan<is_plain_scan>(monoid, through[N - 1]);
  if constexpr (is_plain_scan) {
    put(items, threads.before);
  } else if constexpr (is_none<Init>) {
    CASK_UNROLL
    for (int i = 0; i < N; ++i) put(items + i, Group::rank() == 0 ? through[i] : monoid(threads.before, through[i]));
  } else {
    const Value start = monoid.lift(detail::read_init<Item>(init));
    threads.before = Group::rank() == 0 ? start : monoid(start, threads.before);
    CASK_UNROLL
    for (int i = 0; i < N; ++i) put(items + i, i == 0 ? threads.before : monoid(threads.before, through[i - 1]));
  }
  if (total != nullptr) put(total, threads.total);
}

template <class Group, class T, class Op, class Init>
CASK_DEVICE T scanned_in_group(T item, Op op, const Init& init, T* total) {
  detail::scan_in_group<Group, 1>(&item, op, init, total);
  return item;
}

template <class Group, int N = 1, class T, class Op>
CASK_DEVICE T reduce_in_group(const T* items, Op op) {
  static_assert(!std::is_pointer_v<T> || !std::is_same_v<Op, Plus>,
                "cask: a warp call takes one item from each lane, not an array");
  const auto monoid = detail::block_operator<T>(op);
  using Item = typename decltype(monoid)::Item;
  auto own = monoid.lift(detail::convert<Item>(items[0]));
  CASK_UNROLL
  for (int i = 1; i < N; ++i) own = monoid(own, monoid.lift(detail::convert<Item>(items[i])));
  return detail::convert<T>(monoid.lower(Group::reduce(monoid, own)));
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
