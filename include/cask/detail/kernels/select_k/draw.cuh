// Draws one index from each row of logits, with a block for each. Weights are integers, so no sum depends on its order.
//
// The nucleus of top-p is never found. An item is drawn, and kept if the mass before it in the sort is short of p; if
// not, the next is drawn from the items before it. Each round is one pass, and there are about 1 + ln(1 / p).
#pragma once

#include <cask/detail/kernels/select_k/search.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Logit, class Order, class Spans, class Seeds, class OutIndices>
struct DrawKernel {
  using Key = typename Order::Key;
  using Code = typename Order::Code;
  using Real = widened_t<Logit>;
  using Search = RankSearch<Order, false>;
  static constexpr int threads = Search::threads, blocks_per_multiprocessor = 2, warps = threads / warp_size;
  using Reader = RowReader<threads, Key>;

  /// An item, by its place in the descending sort.
  struct Place {
    Code code;
    Index position;
    [[nodiscard]] CASK_DEVICE bool precedes(const Place& other) const {
      return code < other.code || (code == other.code && position < other.position);
    }
  };

  struct Row {
    const Key* keys;
    Index length;
    double temperature, top_k, top_p, min_p;
    Word seed;
  };

  struct Shared {
    typename Search::Shared search;
    Array<Place, warps> places;
    Place chosen;
    Word rest;
    int owner;
  };

  Order order;  // descending
  const Key* keys;
  Spans spans;
  Extent count;
  Seeds seeds;
  SamplingSettings settings;
  OutIndices out_indices;

  CASK_DEVICE void operator()(Shared& shared) const {
    const Index rows = read_count_for_block(count, &shared);
    for (Index number = blockIdx.x; number < rows; number += gridDim.x) {
      const Row row = detail::read_for_block(&shared, [&] {
        const Span span = clipped(spans(number), largest_index);
        return Row{keys + span.begin,
                   span.end - span.begin,
                   read_setting(settings.temperature, number),
                   read_setting(settings.top_k, number),
                   read_setting(settings.top_p, number),
                   read_setting(settings.min_p, number),
                   detail::convert<Word>(detail::read(seeds, number))};
      });
      const Index index = draw(row, shared);
      if (thread_index() == 0) detail::write(out_indices, number, index);
      __syncthreads();
    }
  }

 private:
  struct First {
    using Value = Place;
    static constexpr bool commutative = true;
    CASK_DEVICE Place operator()(Place a, Place b) const { return detail::either(b.precedes(a), b, a); }
  };

  /// The greatest logit weighs so much that all together just fit in 63 bits.
  struct Scale {
    Real greatest, per_logit;
    float top;

    CASK_DEVICE Word operator()(Key key) const {
      const Real logit = detail::convert<Real>(detail::from_bytes<Logit>(&key));
      const float weight =
          logit > -highest_number<Real> ? expf(static_cast<float>((logit - greatest) * per_logit)) * top : 0;
      return static_cast<Word>(weight <= top ? weight : 0);
    }
  };

  CASK_DEVICE Index draw(const Row& row, Shared& shared) const {
    if (row.length == 0 || !(row.temperature >= 0 && row.top_p >= 0 && row.min_p >= 0 && row.top_k == row.top_k))
      return -1;
    Place first{~Code{0}, largest_index};
    Reader::each(row.keys, {0, row.length}, [&](Key key, Index position) CASK_INLINE {
      if (order.code(key) < first.code || first.position == largest_index) first = {order.code(key), position};
    });
    first = detail::block_reduce<warps>(First{}, first, shared.places.items);
    const Key greatest_key = order.plain_key(first.code);
    const Real greatest = detail::convert<Real>(detail::from_bytes<Logit>(&greatest_key));
    if (!(greatest > -highest_number<Real>)) return -1;
    if (row.temperature == 0 || greatest == highest_number<Real> || row.top_p == 0 || row.min_p > 1)
      return first.position;

    Place end{~Code{0}, largest_index};  // items from here on are ruled out
    if (row.top_k >= 1 && row.top_k < static_cast<double>(row.length))
      end = item_at(row, static_cast<Index>(row.top_k), shared);
    int length_bits = 18;
    while (row.length > Index{1} << length_bits) ++length_bits;
    const auto top = static_cast<float>(Word{1} << (63 - length_bits));
    const double per_logit =
        smaller(1 / row.temperature, static_cast<double>(std::is_same_v<Real, float> ? 3e38 : 1e308));
    const Scale scale{greatest, static_cast<Real>(per_logit), top};
    const auto least = larger<Word>(static_cast<Word>(row.min_p * top), 1);

    Word nucleus = 0;
    for (Word round = 0;; ++round) {
      // Each thread weighs its items before `end`: all of them, and those that min-p lets be drawn.
      Word mass = 0, drawable = 0;
      Reader::each(row.keys, {0, row.length}, [&](Key key, Index position) CASK_INLINE {
        if (!Place{order.code(key), position}.precedes(end)) return;
        const Word weight = scale(key);
        mass += weight;
        drawable += weight >= least ? weight : 0;
      });
      mass = detail::block_reduce<warps>(Addition<Word>{}, mass, shared.search.sums);
      if (round == 0) nucleus = larger<Word>(static_cast<Word>(smaller(row.top_p, 1.0) * static_cast<double>(mass)), 1);
      if (round > 0 && mass < nucleus) return end.position;
      const Place drawn = pick(row, scale, least, end, drawable, random_bits(row.seed, round), shared);
      if (drawn.position < 0) return first.position;  // only if the logits changed under the call
      if (row.top_p >= 1) return drawn.position;
      end = drawn;
    }
  }

  CASK_DEVICE Place item_at(const Row& row, Index rank, Shared& shared) const {
    const Search search(order, row.keys, row.length, rank, shared.search);
    if (thread_index() == 0) shared.chosen = {};
    const Index base = search.base_of(search.settle());
    const Tally tally = shared.search.tally;
    const auto own = search.sort_collected(tally);
    CASK_UNROLL
    for (int i = 0; i < Search::Sort::items_per_thread; ++i) {
      if (own.ranks[i] >= 0 && static_cast<Word>(own.ranks[i]) == search.place_in(tally))
        shared.chosen = {own.entries[i].code(), base + own.entries[i].position};
    }
    __syncthreads();
    return shared.chosen;
  }

  /// SplitMix64, twice, so that neither neighbouring seeds nor rounds resemble each other.
  CASK_DEVICE static Word random_bits(Word seed, Word round) {
    const auto mixed = [](Word bits) {
      bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
      bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
      return bits ^ bits >> 31;
    };
    constexpr Word step = 0x9e3779b97f4a7c15U;
    return mixed(mixed((seed + 1) * step) + (round + 1) * step);
  }

  /// Picks a thread by its `drawable` weight, and then the block picks among that thread's items.
  CASK_DEVICE Place pick(const Row& row, const Scale& scale, Word least, const Place& end, Word drawable, Word random,
                         Shared& shared) const {
    const Scanned<Word> sums = detail::block_scan<warps>(Addition<Word>{}, drawable, shared.search.sums);
    if (sums.total == 0) return {0, -1};
    const auto target = static_cast<Word>(static_cast<__uint128_t>(random) * sums.total >> 64);
    if (target - sums.before < drawable) {
      shared.owner = thread_index();
      shared.rest = target - sums.before;
      shared.chosen = {0, -1};
    }
    __syncthreads();
    Word rest = shared.rest;
    for (Index first = 0; Reader::position(shared.owner, first) < row.length; first += threads) {
      const Index position = Reader::position(shared.owner, first + thread_index());
      const Key key = row.keys[smaller(position, row.length - 1)];
      const Place place{order.code(key), position};
      const Word weight = position < row.length && place.precedes(end) && scale(key) >= least ? scale(key) : 0;
      const Scanned<Word> items = detail::block_scan<warps>(Addition<Word>{}, weight, shared.search.sums);
      if (rest - items.before < weight) shared.chosen = place;
      if (rest < items.total) break;
      rest -= items.total;
    }
    __syncthreads();
    return shared.chosen;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
