// Top-k across ranks. Each rank sends its own first k, and these lists are then merged.
#pragma once

#include <cask/detail/calls/top_k.cuh>
#include <cask/detail/nccl/ranks.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Each rank's message: its length, and then k indices and k keys for each row.
template <class Key>
struct Candidates {
  Word* words;
  Index slots;  // of each rank

  [[nodiscard]] CASK_HOST_DEVICE Index words_each() const {
    return 1 + slots + divide_up<Index>(slots * sizeof(Key), sizeof(Word));
  }
  [[nodiscard]] CASK_HOST_DEVICE Index* length(int rank) const { return reinterpret_cast<Index*>(at(rank, 0)); }
  [[nodiscard]] CASK_HOST_DEVICE Index* indices(int rank) const { return reinterpret_cast<Index*>(at(rank, 1)); }
  [[nodiscard]] CASK_HOST_DEVICE Key* keys(int rank) const { return reinterpret_cast<Key*>(at(rank, 1 + slots)); }

 private:
  [[nodiscard]] CASK_HOST_DEVICE Word* at(int rank, Index word) const {
    return words == nullptr ? nullptr : words + rank * words_each() + word;
  }
};

/// The lists of this many ranks are merged at once. More take further rounds, as a candidate searches each other list.
constexpr int lists_in_a_merge = 4;

/// One thread for each [row][list][slot]. Each group of lists gives one list of `merged`, or in the last round the
/// result.
template <class Key, class Order, class OutValues, class OutIndices>
struct PlaceCandidate {
  Candidates<Key> all, merged;
  Order order;
  int lists;
  Index k;
  OutValues out_values;
  OutIndices out_indices;

  CASK_DEVICE void operator()(Index i) const {
    const Index slot = i % k, row_start = i / k / lists * k;
    const int list = static_cast<int>(i / k % lists), group = list / lists_in_a_merge, first = group * lists_in_a_merge;
    const int end = smaller(first + lists_in_a_merge, lists);
    const bool is_last = lists <= lists_in_a_merge;
    const auto code_at = [&](int of_list, Index at) {
      return order.code(reinterpret_cast<const typename Order::Key*>(all.keys(of_list))[row_start + at]);
    };
    // A count on the device may cut a row short, and an absent rank sends zeros.
    const auto is_filled = [&](int of_list, Index at) {
      return at < *all.length(of_list) && all.indices(of_list)[row_start + at] >= 0;
    };
    const auto filled = [&](int of_list) {
      if (is_filled(of_list, k - 1)) return k;
      return detail::first_failing(Index{0}, k - 1, [&](Index at) { return is_filled(of_list, at); });
    };
    const auto put_index = [&](Index place, Index index) {
      if (is_last) return detail::write(out_indices, row_start + place, index);
      merged.indices(group)[row_start + place] = index;
    };
    Index items = 0, first_index = 0, candidates = 0;
    for (int other = first; other < end; ++other) {
      if (other == list) first_index = items;
      items += *all.length(other);
      candidates += filled(other);
    }
    if (list == first && slot >= candidates) put_index(slot, -1);
    if (!is_last && list == first && row_start + slot == 0) *merged.length(group) = items;
    if (!is_filled(list, slot)) return;

    const auto code = code_at(list, slot);
    Index place = slot;
    for (int other = first; other < end && place < k; ++other) {
      if (other == list) continue;
      place += detail::first_failing(Index{0}, smaller(filled(other), k - place), [&](Index at) {
        return other < list ? code_at(other, at) <= code : code_at(other, at) < code;
      });
    }
    if (place >= k) return;
    const Key key = all.keys(list)[row_start + slot];
    put_index(place, first_index + all.indices(list)[row_start + slot]);
    if (is_last) return detail::write(out_values, row_start + place, key);
    merged.keys(group)[row_start + place] = key;
  }
};

struct SelectingFirstKAcross {
  template <class In, class OutValues, class OutIndices>
  static void run(RankSteps& steps, const In& in, const OutValues& out_values, const OutIndices& out_indices,
                  const Extent& count, Index k, const cask::Order& order) {
    const Extent n = frozen(steps, count);
    select(steps, in, out_values, out_indices, n, {1}, k, order,
           [&](const auto& radix, const auto& arrays) { detail::top_k(steps, radix, arrays, n, k, false); });
  }

  template <class In, class OutValues, class OutIndices, class AnyRows>
  static void run(RankSteps& steps, const In& in, const OutValues& out_values, const OutIndices& out_indices,
                  const Extent& n, const Segments<AnyRows>& rows, Index k, const cask::Order& order) {
    const Segments<AnyRows> own{rows.description, frozen(steps, rows.count)};
    select(steps, in, out_values, out_indices, {rows.description.length}, own.count, k, order,
           [&](const auto& radix, const auto& arrays) {
             detail::top_k_of_segments(steps, radix, arrays, n, own, k, false);
           });
  }

 private:
  template <class In, class OutValues, class OutIndices, class SelectOwn>
  static void select(RankSteps& steps, const In& in, const OutValues& out_values, const OutIndices& out_indices,
                     const Extent& length, const Extent& rows, Index k, const cask::Order& order,
                     SelectOwn select_own) {
    using Key = item_t<In>;
    static_assert(is_simple_key<Key>, "cask: across ranks, keys must be numbers of up to 64 bits");
    if (k == 0 || rows.capacity == 0) return;
    auto radix = radix_order<Key>(ordering_of(order));
    Candidates<Key> all{nullptr, smaller(rows.capacity * k, Index{1} << 44)};  // more than any device holds
    all.words = steps.take<Word>(steps.ranks() * all.words_each());
    const int rank = steps.rank();
    select_own(radix, detail::arrays_to_sort(in, all.keys(rank), OwnIndices{}, all.indices(rank)));
    detail::for_each(steps, Extent{1}, ReadCount{length, all.length(rank)});
    steps.all_gather(all.words, all.words_each());
    using Place = PlaceCandidate<Key, decltype(radix), OutValues, OutIndices>;
    for (int lists = steps.ranks(); lists > 0;) {
      const int groups = lists > lists_in_a_merge ? divide_up(lists, lists_in_a_merge) : 0;
      const Candidates<Key> merged{steps.take<Word>(groups * all.words_each()), all.slots};
      detail::for_each(steps, rows, Place{all, merged, radix, lists, k, out_values, out_indices},
                       lists * smaller(k, all.slots));
      all = merged;
      lists = groups;
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
