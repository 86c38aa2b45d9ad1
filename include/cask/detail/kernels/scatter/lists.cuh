// Exact sums for many outputs. Each output's items are linked into a list, which one thread adds up. Only the outputs
// whose lists are too long for that get tallies.
#pragma once

#include <cask/detail/kernels/scatter/words.cuh>
#include <cask/detail/simt/counters.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Zero at first.
struct Crowding {
  Index items;  // that the tallies have to look at: none, or all
  Index outputs;
};

/// The counts of the lists' work, which are 0 if the tallies have room for the planes that the items reach.
struct ListsPlan {
  Index outputs, items;
};

template <class T>
struct PlanLists {
  Tallies<ExactSum<T>> tallies;
  Extent count;
  ListsPlan* plan;

  CASK_DEVICE void operator()(Index) const {
    *plan = tallies.has_room() ? ListsPlan{0, 0} : ListsPlan{tallies.outputs, read_count(count)};
  }
};

/// A link is 1 more than an item's place in its batch, or 0. An output has a list for each batch.
template <class T>
struct ItemLists {
  static constexpr int batch_bits = 30;
  static constexpr unsigned crowded = 1U << 31;  // in an output's first head, above the number of its tallies

  struct alignas(2 * sizeof(T)) Node {
    T item;
    unsigned next;
  };

  Node* nodes;
  unsigned* heads;  // [batch][output], zero at first
  Index outputs;
  int batches;
  unsigned* item_outputs;  // where items are far fewer than outputs, each one's output plus 1, or 0; else null

  /// Returns false, after that many, if the output has more than `most` items.
  template <class Visit>
  CASK_DEVICE bool each_item(Index output, int most, Visit visit) const {
    CASK_NO_UNROLL
    for (Index batch = 0; batch < batches; ++batch) {
      for (unsigned link = heads[batch * outputs + output]; link != 0;) {
        if (--most < 0) return false;
        const Node node = nodes[(batch << batch_bits) + link - 1];
        visit(node.item);
        link = node.next;
      }
    }
    return true;
  }
};

/// Items with the ids that a block meets first are linked in shared memory, so that common ids take few exchanges.
template <class T, class In, class Ids>
struct LinkItemsKernel {
  static constexpr int threads = 256, blocks_per_multiprocessor = 4, each = 4, tile_items = threads * each;
  static constexpr int line_count = tile_items;

  struct Shared {
    unsigned owners[line_count], heads[line_count];
  };

  In in;
  Ids ids;
  Extent count;
  ItemLists<T> lists;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index n = read_count_for_block(count, &shared), first = Index{blockIdx.x} * tile_items + thread_index();
    if (n == 0) return;
    Index outputs[each];
    T items[each];
    CASK_UNROLL
    for (int i = 0; i < each; ++i) {
      const bool is_held = first + i * threads < n;
      outputs[i] = is_held ? detail::convert<Index>(detail::read(ids, first + i * threads)) : -1;
      items[i] = is_held ? detail::convert<T>(detail::read(in, first + i * threads)) : 0;
      shared.owners[thread_index() + i * threads] = shared.heads[thread_index() + i * threads] = 0;
    }
    __syncthreads();

    const auto counts = [&](int i) { return outputs[i] >= 0 && outputs[i] < lists.outputs; };
    const auto tag_of = [&](int i) { return static_cast<unsigned>(outputs[i] + 1); };
    const auto link_to = [&](int i) {
      return static_cast<unsigned>((first + i * threads) % (1 << lists.batch_bits)) + 1;
    };
    unsigned next[each] = {};
    CASK_UNROLL
    for (int i = 0; i < each; ++i) {
      const int line = cache_line_of(tag_of(i), line_count);
      if (counts(i) && claims_line(shared.owners + line, tag_of(i)))
        next[i] = atomicExch(shared.heads + line, link_to(i));
    }
    __syncthreads();

    // The last item of each of the block's lists puts all of it in front of the device's.
    unsigned* const heads = lists.heads + (first >> lists.batch_bits) * lists.outputs;
    CASK_UNROLL
    for (int i = 0; i < each; ++i) {
      const int line = cache_line_of(tag_of(i), line_count);
      if (counts(i) && next[i] == 0)
        next[i] = atomicExch(heads + outputs[i], shared.owners[line] == tag_of(i) ? shared.heads[line] : link_to(i));
    }
    CASK_UNROLL
    for (int i = 0; i < each; ++i) {
      if (counts(i)) lists.nodes[first + i * threads] = {items[i], next[i]};
      if (lists.item_outputs != nullptr && first + i * threads < n)
        lists.item_outputs[first + i * threads] = counts(i) ? tag_of(i) : 0;
    }
  }
};

/// Clears some words, and as many outputs as there are.
template <class T, class Out>
struct ClearWordsAndOutputs {
  unsigned* words;
  Out out;
  Index outputs;

  [[nodiscard]] CASK_DEVICE None load(Index) const { return {}; }
  CASK_DEVICE void store(Index i, None) const {
    words[i] = 0;
    if (i < outputs) detail::write(out, i, T{});
  }
};

/// Writes an output's sum, or gives it tallies. With `item_outputs` it is called for each item instead, and does that
/// for the list which the item heads.
template <class T, class Out>
struct SumList {
  ItemLists<T> lists;
  int few;
  Extent count;
  Crowding* crowding;
  Tallies<ExactSum<T>> tallies;
  unsigned* owners;  // of the tallies
  Out out;

  CASK_DEVICE void operator()(Index number) const {
    const Index output = lists.item_outputs == nullptr ? number : Index{lists.item_outputs[number]} - 1;
    if (lists.item_outputs != nullptr && (output < 0 || output >= lists.outputs || lists.heads[output] != number + 1))
      return;
    typename ExactSum<T>::Window window;
    if (lists.each_item(output, few, [&](T item) { window.add(item); }))
      return detail::write(out, output, window.holds_all ? window.result() : sum_by_planes(output));
    const auto own = static_cast<Index>(atomicAdd(reinterpret_cast<Word*>(&crowding->outputs), Word{1}));
    if (own == 0) crowding->items = read_count(count);
    owners[own] = static_cast<unsigned>(output);
    lists.heads[output] = lists.crowded | static_cast<unsigned>(own);
    CASK_NO_UNROLL
    for (int plane = 0; plane < tallies.tally.planes; ++plane) tallies.words[plane * tallies.outputs + own] = 0;
  }

 private:
  /// Goes over the few items again for each plane that they reach, and so needs no room for the planes.
  [[nodiscard]] CASK_DEVICE T sum_by_planes(Index output) const {
    const auto each_term = [&](auto visit) {
      lists.each_item(output, few, [&](T item) {
        CASK_UNROLL
        for (int part = 0; part < ExactSum<T>::parts; ++part) visit(tallies.tally.term(item, part));
      });
    };
    Planes used{tallies.tally.planes, 0};
    each_term([&](const Term<Word>& term) {
      if (term.word != 0) used = used.with(term.plane);
    });
    return tallies.tally.result(
        [&](int plane) {
          Word word = 0;
          each_term([&](const Term<Word>& term) { word += term.plane == plane ? term.word : 0; });
          return word;
        },
        used);
  }
};

/// The number of the tallies of an item's output, or -1.
template <class T, class Ids>
struct TalliesOfItem {
  Ids ids;
  ItemLists<T> lists;

  CASK_DEVICE Index operator()(Index item) const {
    const auto output = detail::convert<Index>(detail::read(ids, item));
    const unsigned head = lists.heads[clamped<Index>(output, 0, lists.outputs - 1)];
    return output >= 0 && output < lists.outputs && head >= lists.crowded ? Index{head - lists.crowded} : -1;
  }
};

template <class T, class Out>
struct WriteCrowded {
  Tallies<ExactSum<T>> tallies;
  const unsigned* owners;
  Out out;

  CASK_DEVICE void operator()(Index own) const { detail::write(out, Index{owners[own]}, tallies.result(own)); }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
