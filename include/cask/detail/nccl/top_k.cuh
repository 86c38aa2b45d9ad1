// Top-k across ranks. Each rank sends its own first k, and every candidate then finds its place among all of them.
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

/// One thread for each [row][rank][slot].
template <class Key, class Order, class OutValues, class OutIndices>
struct PlaceCandidate {
  Candidates<Key> all;
  Order order;
  int ranks;
  Index k;
  OutValues out_values;
  OutIndices out_indices;

  CASK_DEVICE void operator()(Index i) const {
    const Index slot = i % k, row_start = i / k / ranks * k;
    const int rank = static_cast<int>(i / k % ranks);
    const auto code_at = [&](int of_rank, Index at) {
      return order.code(reinterpret_cast<const typename Order::Key*>(all.keys(of_rank))[row_start + at]);
    };
    Index items = 0, first_index = 0;
    for (int other = 0; other < ranks; ++other) {
      if (other == rank) first_index = items;
      items += *all.length(other);
    }
    if (rank == 0 && slot >= items) detail::write(out_indices, row_start + slot, Index{-1});
    if (slot >= *all.length(rank)) return;

    const auto code = code_at(rank, slot);
    Index place = slot;
    for (int other = 0; other < ranks && place < k; ++other) {
      if (other == rank) continue;
      place += detail::first_failing(Index{0}, clamped<Index>(*all.length(other), 0, k), [&](Index at) {
        return other < rank ? code_at(other, at) <= code : code_at(other, at) < code;
      });
    }
    if (place >= k) return;
    detail::write(out_values, row_start + place, all.keys(rank)[row_start + slot]);
    detail::write(out_indices, row_start + place, first_index + all.indices(rank)[row_start + slot]);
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
           [&](const auto& radix, const auto& arrays) { detail::top_k_of_segments(steps, radix, arrays, n, own, k); });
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
    detail::for_each(steps, rows, Place{all, radix, steps.ranks(), k, out_values, out_indices},
                     steps.ranks() * smaller(k, all.slots));
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
