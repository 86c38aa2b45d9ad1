// Folds by ids in any order.
#pragma once

#include <cask/detail/kernels/scatter/buckets.cuh>
#include <cask/detail/kernels/scatter/kernel.cuh>
#include <cask/detail/kernels/scatter/lists.cuh>
#include <cask/detail/kernels/scatter/owners.cuh>
#include <cask/detail/kernels/scatter/permute.cuh>
#include <cask/detail/steps/counting_sort.cuh>
#include <cask/detail/steps/tree.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class In, class Ids, class Tally>
void tally_items(Steps& steps, const In& in, const Ids& ids, const Extent& n, const Tallies<Tally>& tallies) {
  using Kernel = ScatterKernel<In, Ids, Tally>;
  constexpr int chunk = Kernel::Layout::items;
  const Index share = divide_up<Index>(n.capacity, steps.device().multiprocessors);
  const int tile_items = chunk * static_cast<int>(clamped<Index>(divide_up<Index>(share, chunk), 4, Kernel::warps));
  // A block should have more items than lines to clear and to add up.
  const Index room = smaller(steps.device().shared_bytes_per_block, Kernel::most_bytes);
  const bool all_fit =
      tallies.size() <= smaller<Index>(room / sizeof(typename Tally::Counter), 8 * larger<Index>(share, tile_items));
  const auto line_count = static_cast<int>(
      all_fit ? tallies.size() : smaller(room / Kernel::cached_line_bytes, larger<Index>(share, tile_items)));
  const std::size_t bytes = line_count * (all_fit ? sizeof(typename Tally::Counter) : Kernel::cached_line_bytes);
  // An atomic in device memory takes about as long as moving a sector.
  const Load load{divide_up<Index>(n.capacity, tile_items), tile_items * std::size_t{all_fit ? 8U : 32U}};
  steps.launch_in_shifts(Kernel{in, ids, n, tallies, line_count, tile_items}, load, larger(bytes, sizeof(Index)));
}

template <class In, class Ids, class Out, class Tally>
void scatter_by_owners(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& n, Index outputs,
                       const Tally& tally) {
  using Kernel = OwnedScatterKernel<In, Ids, Out, Tally>;
  // A block for each multiprocessor, or as many as the outputs need. Many outputs are written in whole cache lines.
  const Index wanted = smaller<Index>(outputs, steps.multiprocessors());
  OutputOwners owners{0, 0};
  while (2 << owners.block_bits <= wanted || outputs > Index{Kernel::most_places} << owners.block_bits)
    ++owners.block_bits;
  if (outputs >> owners.block_bits >= 256) owners.stretch_bits = 5;
  const Index places = divide_up(outputs, Index{1} << (owners.block_bits + owners.stretch_bits)) << owners.stretch_bits;

  const Index list_bytes = smaller(Kernel::bytes_for(n.capacity, smaller(places, n.capacity), tally),
                                   Kernel::room_in(steps.device().shared_bytes_per_block));
  steps.launch(Kernel{in, ids, out, n, tally, static_cast<unsigned>(outputs), owners, static_cast<unsigned>(places),
                      static_cast<int>(list_bytes)},
               Index{1} << owners.block_bits, offsetof(typename Kernel::Shared, list) + list_bytes);
}

/// `tally_for(n)` gives the tally for so many items, and `others(n)` enqueues the scatter of many.
template <class In, class Ids, class Out, class TallyFor, class Others>
void scatter_by_count(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& n, Index outputs,
                      TallyFor tally_for, Others others) {
  using Tally = decltype(tally_for(0));
  using Kernel = OwnedScatterKernel<In, Ids, Out, Tally>;
  // The others are quicker without planes, or with so few outputs that each block has room for all.
  const bool are_quick = !Tally::has_planes || outputs <= 1024;
  Index most = smaller<Index>(steps.thresholds().owned_scatter_items / (are_quick ? 4 : 1), Kernel::most_items);
  while (most > 0 &&
         Kernel::bytes_for(most, 16, tally_for(most)) > Kernel::room_in(steps.device().shared_bytes_per_block))
    most /= 2;
  steps.choose(n,
               detail::up_to(outputs <= highest_number<int> ? most : 0,
                             [&](const Extent& few) {
                               detail::scatter_by_owners(steps, in, ids, out, few, outputs, tally_for(few.capacity));
                             }),
               detail::beyond(others));
}

template <class T>
void clear_words(Steps& steps, T* items, Index count) {
  detail::clear(steps, reinterpret_cast<unsigned*>(items), count * Index{sizeof(T) / 4});
}

/// Whether the output itself serves as the words.
template <class Tally, class Out, class Item = typename Tally::Item>
constexpr bool is_own_tally =
    std::is_same_v<Tally, IntegerSum<Item>> && std::is_same_v<Out, Item*> && sizeof(Item) >= 4;

/// Takes the scratch for ids below `outputs`.
template <class Item>
GroupedItems<Item> take_groups(Steps& steps, Index n, Index outputs, int shift, BucketSurvey* survey) {
  constexpr Index tile_items = GroupedItems<Item>::tile_items;
  const Index tiles = divide_up(n, tile_items), buckets = divide_up(outputs, Index{1} << shift);
  return {{steps.take<unsigned short>(tiles * tile_items),
           steps.take<unsigned short>(tiles * (BucketSurvey::most_buckets + 1)),
           survey == nullptr ? nullptr : survey->sizes, static_cast<int>(buckets), shift},
          steps.take<Item>(tiles * tile_items),
          survey};
}

template <class In, class Ids, class Out, class Tally>
class ScatterBuckets {
  using Group = GroupItemsKernel<In, Ids, Tally>;
  using Kernel = TallyBucketKernel<Tally, Out>;
  using Grouped = typename Kernel::Grouped;
  static constexpr Index words_offset = offsetof(typename Kernel::Shared, words);
  static constexpr Index word_bytes = sizeof(typename Tally::Counter);

 public:
  static constexpr int usual_planes = Tally::has_planes ? 3 * Tally::parts : 1;  // in which most data lies

  ScatterBuckets(Steps& steps, Index outputs)
      : steps_(steps),
        outputs_(outputs),
        room_(smaller<Index>(steps.device().shared_bytes_per_block - words_offset, Kernel::most_word_bytes) /
              word_bytes) {
    while (Index{64} << shift_ < outputs && Index{usual_planes} << (shift_ + 1) <= room_) ++shift_;
  }

  /// The count above which they are worth their second launch, `wanted` if they serve these outputs at all. A cache
  /// does as well if it has room for the usual planes.
  [[nodiscard]] Index least_items(Index wanted) const {
    const bool serve = outputs_ * usual_planes > room_ && steps_.fit<Group>() &&
                       outputs_ <= Index{smaller(BucketSurvey::most_buckets, TileGrouping::counters)} << shift_;
    return serve ? clamped<Index>(wanted, 1, Grouped::most_items) : Grouped::most_items;
  }

  /// Does nothing to the outputs unless the tallies have room. `n` does not change.
  void scatter(const In& in, const Ids& ids, const Out& out, const Extent& n, Tallies<Tally>* tallies) const {
    auto* const survey = steps_.take<BucketSurvey>(1);
    const Grouped grouped = take_groups<typename Tally::Item>(steps_, n.capacity, outputs_, shift_, survey);
    tallies->reach = survey == nullptr ? nullptr : &survey->reach;
    detail::clear_words(steps_, survey, 1);
    steps_.launch(Group{in, ids, n, tallies->tally, outputs_, grouped},
                  divide_up<Index>(n.capacity, Grouped::tile_items));

    // Even buckets are shared out in whole rounds of blocks, with a margin. No block has very many items.
    const Index blocks = larger<Index>(2 * steps_.device().multiprocessors, n.capacity >> 19);
    const Index even = n.capacity / (grouped.buckets < blocks ? blocks / grouped.buckets * grouped.buckets : blocks);
    const Index block_items = even + even / 16 + Grouped::tile_items / 8;
    const auto near_planes =
        static_cast<int>(smaller<Index>(room_ >> shift_, smaller(tallies->tally.planes, 2 * usual_planes)));
    const BucketShares<Tally> shares{*tallies,         survey, shift_, near_planes, static_cast<unsigned>(block_items),
                                     Kernel::may_write};
    detail::load_then_store(steps_, Extent{outputs_}, ClearSharedTally<Tally>{shares});
    steps_.launch(Kernel{grouped, n, shares, out},
                  grouped.buckets + n.capacity / (block_items / (Tally::has_planes ? 2 : 1)),
                  words_offset + (near_planes * word_bytes << shift_));
    if constexpr (!is_own_tally<Tally, Out>)
      detail::for_each(steps_, Extent{outputs_}, WriteSharedTally<Tally, Out>{shares, out});
  }

 private:
  Steps& steps_;
  Index outputs_, room_;  // the latter in words
  int shift_ = 0;
};

template <class In, class Ids, class Out, class Tally>
void scatter_by_tallies(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& n, Index outputs,
                        const Tally& tally) {
  using Counter = typename Tally::Counter;
  constexpr bool in_output = is_own_tally<Tally, Out>;
  Tallies<Tally> tallies{tally, steps.take<Counter>(in_output ? 0 : tally.planes * outputs), outputs};
  if constexpr (in_output) tallies.words = reinterpret_cast<Counter*>(out);
  const ScatterBuckets<In, Ids, Out, Tally> buckets(steps, outputs);
  const auto directly = [&](const Extent& own) {
    detail::clear_words(steps, tallies.words, tallies.size());
    detail::tally_items(steps, in, ids, own, tallies);
    if constexpr (Tally::has_planes) {
      detail::for_each(steps, Extent{outputs}, WriteTally<Tally, Out>{tallies, out});
    } else if constexpr (!in_output) {
      detail::load_then_store(steps, Extent{outputs}, WriteTally<Tally, Out>{tallies, out});
    }
  };
  steps.choose(n, detail::up_to(buckets.least_items(steps.thresholds().cached_histogram_items), directly),
               detail::up_to(GroupedItems<typename Tally::Item>::most_items,
                             [&](const Extent& own) { buckets.scatter(in, ids, out, frozen(steps, own), &tallies); }),
               detail::beyond(directly));
}

/// `words` has one for each item, and one for each plane.
template <class T, class In, class Ids, class Out>
void scatter_by_lists(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& n,
                      const Extent& outputs, Word* words) {
  using Lists = ItemLists<T>;
  using Link = LinkItemsKernel<T, In, Ids>;
  const auto tally = ExactSum<T>::of(n.capacity);
  const int few = tally.planes;
  const Tallies<ExactSum<T>> tallies{tally, words, n.capacity / few + 1};
  auto* const owners = steps.take<unsigned>(n.capacity / 8 + 1);
  const auto batches = static_cast<int>(n.capacity >> Lists::batch_bits) + 1;
  const Index zeros = 1 + divide_up<Index>(batches * outputs.capacity, sizeof(Crowding) / sizeof(unsigned));
  auto* const crowding = steps.take<Crowding>(zeros);
  const Index most_sparse = outputs.capacity / 8;
  const bool is_sparse = n.capacity <= most_sparse && batches == 1;
  auto* const item_outputs =
      steps.take<unsigned>(is_sparse || steps.measuring() ? smaller(n.capacity, most_sparse) : 0);
  const Lists lists{steps.take<typename Lists::Node>(n.capacity),
                    reinterpret_cast<unsigned*>(crowding == nullptr ? nullptr : crowding + 1), outputs.capacity,
                    batches, is_sparse ? item_outputs : nullptr};

  detail::load_then_store(
      steps, Extent{zeros * Index{sizeof(Crowding) / sizeof(unsigned)}},
      ClearWordsAndOutputs<T, Out>{reinterpret_cast<unsigned*>(crowding), out, is_sparse ? outputs.capacity : 0});
  steps.launch(Link{in, ids, n, lists}, divide_up<Index>(n.capacity, Link::tile_items));
  detail::for_each(steps, is_sparse ? n : outputs, SumList<T, Out>{lists, few, n, crowding, tallies, owners, out});
  detail::tally_items(steps, in, Generated<Index, TalliesOfItem<T, Ids>>{{}, {ids, lists}},
                      detail::planned(n.capacity, crowding, &Crowding::items), tallies);
  detail::for_each(steps, detail::planned(tallies.outputs, crowding, &Crowding::outputs),
                   WriteCrowded<T, Out>{tallies, owners, out});
}

/// With a word for each item, outputs have room for a few planes only. The device takes lists if the items reach more.
template <class T, class In, class Ids, class Out>
void scatter_in_few_planes(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& count,
                           Index outputs, Word* words) {
  const Extent n = frozen(steps, count);
  Tallies<ExactSum<T>> tallies{ExactSum<T>::of(n.capacity), words, outputs, nullptr,
                               static_cast<int>(n.capacity / outputs)};
  ScatterBuckets<In, Ids, Out, ExactSum<T>>(steps, outputs).scatter(in, ids, out, n, &tallies);
  auto* const plan = steps.take<ListsPlan>(1);
  detail::for_each(steps, Extent{1}, PlanLists<T>{tallies, n, plan});
  detail::scatter_by_lists<T>(steps, in, ids, out, detail::planned(n.capacity, plan, &ListsPlan::items),
                              detail::planned(outputs, plan, &ListsPlan::outputs), words);
}

template <class T, class In, class Ids, class Out>
void scatter_floats(Steps& steps, const In& in, const Ids& ids, const Out& out, const Extent& n, Index outputs) {
  // All planes of all outputs may take some free words, and two more for each item.
  const Index words = outputs * ExactSum<T>::of(32 << 20).planes;
  const Index few = larger<Index>(words - steps.thresholds().free_tally_words, 0) / 2;
  const ScatterBuckets<In, Ids, Out, ExactSum<T>> buckets(steps, outputs);
  const auto words_for = [&](const Extent& own) {
    return steps.take<Word>(own.capacity + ExactSum<T>::of(own.capacity).planes);
  };
  const auto by_lists = [&](const Extent& own) {
    detail::scatter_by_lists<T>(steps, in, ids, out, own, Extent{outputs}, words_for(own));
  };
  steps.choose(n,
               detail::up_to(smaller(few, larger(buckets.least_items(steps.thresholds().cached_histogram_items / 2),
                                                 outputs * buckets.usual_planes)),
                             by_lists),
               detail::up_to(smaller(few, GroupedItems<T>::most_items),
                             [&](const Extent& own) {
                               detail::scatter_in_few_planes<T>(steps, in, ids, out, own, outputs, words_for(own));
                             }),
               detail::up_to(few, by_lists), detail::beyond([&](const Extent& many) {
                 detail::scatter_by_tallies(steps, in, ids, out, many, outputs, ExactSum<T>::of(many.capacity));
               }));
}

/// Writes each of `n` numbers below `n` at its position, which no other has. `n` does not change. Returns false, and
/// enqueues nothing, if they are too few or too many for buckets.
template <class Position, class Out>
bool permute_in_buckets(Steps& steps, const Position* in, const Position* positions, const Out& out, const Extent& n) {
  using Group = GroupItemsKernel<const Position*, const Position*, IntegerSum<unsigned>>;
  using Place = PlaceBucketKernel<unsigned, Out>;
  constexpr Index most_buckets = smaller(BucketSurvey::most_buckets, TileGrouping::counters),
                  most_items = most_buckets << 16;
  const Index items = steps.measuring() ? smaller(n.capacity, most_items) : n.capacity;
  if (items <= steps.thresholds().cached_histogram_items / 8 || items > most_items || !steps.fit<Group>()) return false;

  const int most_window_bits = steps.fit<Place>() ? Place::most_window_bits : 14;
  int shift = 0;
  while ((shift < most_window_bits ? 256 : most_buckets) << shift < items) ++shift;
  const int window_bits = smaller(shift, most_window_bits);
  const auto grouped = take_groups<unsigned>(steps, items, items, shift, nullptr);
  steps.launch(Group{in, positions, n, {}, items, grouped}, divide_up<Index>(items, grouped.tile_items));
  steps.launch(Place{grouped, n, out, window_bits}, divide_up(items, Index{1} << window_bits),
               sizeof(unsigned) << window_bits);
  return true;
}

/// The rows of each output are folded in their order in the input.
template <class In, class Ids, class Fold>
void scatter_rows(Steps& steps, const In& in, const Ids& ids, const Fold& fold, const Extent& count, Index outputs) {
  const Extent n = frozen(steps, count);
  auto* const positions = steps.take<std::uint64_t>(n.capacity);
  auto* const offsets = steps.take<Index>(outputs + 1);
  detail::counting_sort<true>(steps, ids, positions, offsets, n, outputs);
  const TreeInput<SideBySide<OffsetBounds<const Index*>>> input{{{offsets}, Extent{outputs}}, n.capacity, n.capacity};
  detail::reduce_in_tree(steps, Permuted<In>{{}, in, positions, n}, fold, input);
}

}  // namespace CASK_BUILD
}  // namespace cask::detail
