// How the tree reads and writes the numbers at a row and a column. A plain array has one column.
#pragma once

#include <cask/detail/kernels/tree/team.cuh>
#include <cask/detail/simt/state.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// How four neighbouring items of an array are moved as one vector, if they can be.
template <class Items, class = void>
struct Fours {
  static constexpr bool exist = false;
};

template <class Stored>
struct Fours<Stored*, std::enable_if_t<is_number<std::remove_const_t<Stored>> && !std::is_volatile_v<Stored> &&
                                       (sizeof(Stored) == 2 || sizeof(Stored) == 4)>> {
  using T = std::remove_const_t<Stored>;
  using Vector = Words<Array<T, 4>>;
  static constexpr bool exist = true;

  CASK_HOST_DEVICE static bool start_at(Stored* items, Index i) {
    return (reinterpret_cast<std::uintptr_t>(items) + static_cast<Word>(i) * sizeof(T)) % sizeof(Vector) == 0;
  }
  template <Reuse Hint = Reuse::likely>
  CASK_DEVICE static Vector load(Stored* items, Index i) {
    Vector vector;
    detail::load_words<sizeof(Vector), Hint>(items + i, vector.words);
    return vector;
  }
  CASK_DEVICE static T item(Stored*, const Vector& vector, int k) {
    const unsigned bits = vector.words[k * sizeof(T) / 4] >> (k * sizeof(T) % 4 * 8);
    return detail::from_bytes<T>(&bits);
  }
  CASK_DEVICE static void store(Stored* items, Index i, const Array<T, 4>& four) {
    detail::store_words<sizeof(Vector), Reuse::none>(items + i, detail::to_words(four).words);
  }
  /// An array of the same kind, whose items are these.
  CASK_DEVICE static Stored* over(Array<T, 4>& four) { return four.items; }
};

/// A fold that has no output.
template <class MonoidType>
struct TotalsAlone {
  using Monoid = MonoidType;
  using Value = typename Monoid::Value;

  Monoid monoid;

  template <class Item>
  CASK_DEVICE Value lift(const Item& item, Index) const {
    return Monoid::lift(detail::convert<typename Monoid::Item>(item));
  }
};

/// The items of `in`, in the order of `positions`.
template <class In>
struct Permuted : IteratorOf<item_t<In>> {
  In in;
  const std::uint64_t* positions;
  Extent count;  // of the items. Ids that changed while they were grouped may have left any position
};

/// What the tree needs to know of an input. `Dense` rows are found without a load, and are taken as they are.
template <class In>
struct Cells {
  using Numbers = In;
  static constexpr bool are_direct = std::is_pointer_v<In>, have_fours = false;

  static Index width(const In&) { return 1; }
  CASK_HOST_DEVICE static Index stride(const In&) { return 1; }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): kernels pass their own members
  CASK_HOST_DEVICE static const In& numbers(const In& in) { return in; }

  /// Where an item's row starts among the numbers, and what to make of each of those.
  struct Row {
    Index start;

    CASK_DEVICE Row(const In&, Index item) : start(item) {}
    CASK_DEVICE item_t<In> operator()(const item_t<In>& number) const { return number; }
  };
};

template <class NumbersType, class Ids, class Weights>
struct Cells<Matrix<NumbersType, Ids, Weights>> {
  using In = Matrix<NumbersType, Ids, Weights>;
  using Numbers = NumbersType;
  using T = item_t<In>;
  static constexpr bool are_direct = std::is_pointer_v<Numbers> && !is_given<Ids> && !is_given<Weights>;
  static constexpr bool have_fours = Fours<Numbers>::exist;

  static Index width(const In& in) { return in.width; }
  CASK_HOST_DEVICE static Index stride(const In& in) { return in.row_stride; }
  CASK_HOST_DEVICE static const Numbers& numbers(const In& in) { return in.numbers; }

  struct Row {
    Index start;
    std::conditional_t<is_given<Weights>, T, None> weight{};

    CASK_DEVICE Row(const In& in, Index item) : start(item) {
      if constexpr (is_given<Ids>)
        start = static_cast<Index>(smaller<Word>(detail::convert<Index>(detail::read(in.ids, item)), in.num_rows - 1));
      start *= in.row_stride;
      if constexpr (is_given<Weights>) weight = detail::convert<T>(detail::read(in.factors, item));
    }
    CASK_DEVICE T operator()(const item_t<Numbers>& number) const {
      if constexpr (!is_given<Weights>) {
        return number;
      } else if constexpr (std::is_floating_point_v<T>) {
        return rounded_product(detail::convert<T>(number), weight);
      } else {
        return static_cast<T>(static_cast<Word>(detail::convert<T>(number)) * static_cast<Word>(weight));
      }
    }
  };
};

template <class In>
struct Cells<Permuted<In>> {
  using Numbers = typename Cells<In>::Numbers;
  static constexpr bool are_direct = false, have_fours = Cells<In>::have_fours;

  static Index width(const Permuted<In>& all) { return Cells<In>::width(all.in); }
  CASK_HOST_DEVICE static Index stride(const Permuted<In>& all) { return Cells<In>::stride(all.in); }
  CASK_HOST_DEVICE static const Numbers& numbers(const Permuted<In>& all) { return Cells<In>::numbers(all.in); }

  struct Row : Cells<In>::Row {
    CASK_DEVICE Row(const Permuted<In>& all, Index item)
        : Cells<In>::Row(all.in, static_cast<Index>(smaller<Word>(all.positions[item], read_count(all.count) - 1))) {}
  };
};

template <class In>
Index width_of(const In& in) {
  return Cells<In>::width(in);
}

/// Whether each row is made of whole vectors.
template <class In>
bool comes_in_fours(const In& in) {
  using Of = Cells<In>;
  return Of::width(in) % 4 == 0 && Of::stride(in) % 4 == 0 && Fours<typename Of::Numbers>::start_at(Of::numbers(in), 0);
}

/// A lane's numbers of one row, as they are loaded. Nothing waits for them until they are looked at.
template <class Numbers, int Columns>
struct Loaded {
  typename Fours<Numbers>::Vector vector;

  template <Reuse Hint>
  CASK_DEVICE static Loaded from(const Numbers& numbers, Index i) {
    return {Fours<Numbers>::template load<Hint>(numbers, i)};
  }
  CASK_DEVICE auto number(const Numbers& numbers, int c) const { return Fours<Numbers>::item(numbers, vector, c); }
};

template <class Numbers>
struct Loaded<Numbers, 1> {
  held_t<item_t<Numbers>> item;

  template <Reuse>
  CASK_DEVICE static Loaded from(const Numbers& numbers, Index i) {
    return {detail::recast<held_t<item_t<Numbers>>>(detail::read(numbers, i))};
  }
  CASK_DEVICE auto number(const Numbers&, int) const { return detail::recast<item_t<Numbers>>(item); }
};

/// A lane's four rows of a band, of which the first `rows.count` exist.
struct BandCells {
  RowRange rows;
  Index column;
};

/// Sets `own` to the fold's values of the cells that `band_at(band)` names, and to the identity where there are none.
template <int Columns, Reuse Hint, bool AllExist, class In, class Fold, class BandAt, class Value, int Count>
CASK_DEVICE void read_bands(const In& in, const Fold& fold, BandAt band_at, Array<Value, Count>& own) {
  using Of = Cells<In>;
  using Numbers = typename Of::Numbers;
  using Load = Loaded<Numbers, Columns>;
  const Numbers& numbers = Of::numbers(in);
  const auto exists = [&](int i) { return AllExist || i % 4 < band_at(i / 4).rows.count; };
  Array<Load, Count> loaded;
  const auto set = [&](int i, auto cell_of) {
    own.set(i, Columnwise<typename Fold::Monoid, Columns>::of([&](int c) {
              if (!exists(i)) return Fold::Monoid::identity();
              return fold.lift(cell_of(loaded[i].number(numbers, c)), band_at(i / 4).rows.first + i % 4);
            }));
  };

  if constexpr (Of::are_direct) {
    const Word row_bytes = Of::stride(in) * sizeof(*numbers);
    Word address = 0;
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) {
      const BandCells band = band_at(i / 4);
      address = i % 4 != 0
                    ? address + row_bytes
                    : reinterpret_cast<Word>(numbers) + band.rows.first * row_bytes + band.column * sizeof(*numbers);
      forget_origin(address);  // or each load would multiply its address out anew
      loaded.set(i, blank<Load>());
      if (!exists(i)) continue;
      char* const bytes = in_device_memory(reinterpret_cast<char*>(address));  // NOLINT(performance-no-int-to-ptr)
      loaded.set(i, Load::template from<Hint>(reinterpret_cast<Numbers>(bytes), 0));
    }
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) set(i, [](const auto& number) { return number; });
  } else {
    // Places past the last row read that again: behind a branch, each of these loads would wait for the one before.
    Array<typename Of::Row, Count> found;
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) {
      const RowRange rows = band_at(i / 4).rows;
      found.set(i, {in, rows.first + smaller(i % 4, rows.count - 1)});
    }
    CASK_UNROLL
    for (int i = 0; i < Count; ++i)
      loaded.set(i, Load::template from<Hint>(numbers, found[i].start + band_at(i / 4).column));
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) set(i, found[i]);
  }
}

/// Calls `body` with `in`, or with an equal input that is faster to read.
template <class In>
struct Fastest {
  template <class Body>
  CASK_DEVICE static void of(const In& in, Body body) {
    body(in);
  }
};

template <class In>
struct Fastest<Permuted<In>> {
  template <class Body>
  CASK_DEVICE static void of(const Permuted<In>& all, Body body) {
    Fastest<In>::of(all.in, [&](const auto& in) CASK_INLINE {
      body(Permuted<std::decay_t<decltype(in)>>{{}, in, all.positions, all.count});
    });
  }
};

/// As read_bands, for a lane's share of the first step of `rows`.
template <int Columns, Reuse Hint, class In, class Fold, class Value, int Count>
CASK_DEVICE void read_own_rows(const In& in, const Fold& fold, const Team& team, RowRange rows, Index column,
                               Array<Value, Count>& own) {
  using Of = Cells<In>;
  using Numbers = typename Of::Numbers;
  const RowRange first_band = rows.after(team.row(0));
  const auto band_at = [&](int band) { return BandCells{first_band.after(band * team.band_rows()), column}; };
  if constexpr (Of::are_direct) {
    if (ballot(rows.count < Count / 4 * team.band_rows()) == 0) {
      if constexpr (Columns == 1 && Fours<Numbers>::exist) {
        const Numbers& numbers = Of::numbers(in);
        if (Of::stride(in) == 1 && Fours<Numbers>::start_at(numbers, rows.first + column)) {
          Array<Loaded<Numbers, 4>, Count / 4> bands;
          CASK_UNROLL
          for (int band = 0; band < Count / 4; ++band)
            bands.set(band, Loaded<Numbers, 4>::template from<Hint>(numbers + (first_band.first + column),
                                                                    band * team.band_rows()));
          CASK_UNROLL
          for (int i = 0; i < Count; ++i) {
            own.set(i, Columnwise<typename Fold::Monoid, 1>::of([&](int) {
                      return fold.lift(bands[i / 4].number(numbers, i % 4), band_at(i / 4).rows.first + i % 4);
                    }));
          }
          return;
        }
      }
      return detail::read_bands<Columns, Hint, true>(in, fold, band_at, own);
    }
  } else if (rows.count <= 0) {
    CASK_UNROLL
    for (int i = 0; i < Count; ++i) own.set(i, Columnwise<typename Fold::Monoid, Columns>::identity());
    return;
  }
  detail::read_bands<Columns, Of::are_direct ? Hint : Reuse::likely, false>(in, fold, band_at, own);
}

template <int Columns, Reuse Hint, class In, class Fold, class Rows>
CASK_DEVICE void read_step(const In& in, const Fold& fold, const Team& team, RowRange rows, Index column, Rows& own) {
  Fastest<In>::of(in, [&](const auto& fast)
                          CASK_INLINE { detail::read_own_rows<Columns, Hint>(fast, fold, team, rows, column, own); });
}

/// Writes `value(c)` for the `Columns` from `index` on.
template <int Columns, class Out, class ValueOf>
CASK_DEVICE void write_cells(const Out& out, Index index, ValueOf value) {
  if constexpr (Columns == 4 && Fours<Out>::exist) {
    Array<item_t<Out>, 4> four;
    CASK_UNROLL
    for (int c = 0; c < 4; ++c) four.set(c, detail::convert<item_t<Out>>(value(c)));
    Fours<Out>::store(out, index, four);
  } else {
    CASK_UNROLL
    for (int c = 0; c < Columns; ++c) detail::write(out, index + c, value(c));
  }
}

/// Whether write_cells may be given four columns of this output.
template <class Out>
bool takes_fours([[maybe_unused]] const Out& out) {
  if constexpr (Fours<Out>::exist) {
    return Fours<Out>::start_at(out, 0);
  } else {
    return true;
  }
}

/// A warp's shared memory for writing a band of few columns. If each lane wrote its own four rows, every store would
/// fill a small part of many sectors. So four lanes write one lane's rows at once.
template <class T>
struct BandWriter {
  static constexpr bool trades = sizeof(T) <= 8;

  struct alignas(16) Four {
    Array<held_t<T>, trades ? 4 : 1> items;
  };
  Array<Four, trades ? warp_size : 1> fours;
  Array<Index, trades ? warp_size : 1> places;  // the first index, above three bits of the count

  /// The whole warp calls this. A lane's first `count` items go `width` apart, from `first` on.
  template <class Out>
  CASK_DEVICE void write(const Out& out, Index first, Index width, int count, Array<T, 4> items) {
    if constexpr (Fours<Out>::exist) {
      if (width == 1 && ballot(count != 4 || !Fours<Out>::start_at(out, first)) == 0)
        return detail::write_cells<4>(out, first, [&](int i) { return items[i]; });
    }
    if constexpr (trades) {
      if (width < 8) {
        const int lane = lane_index(), row = lane % 4;
        CASK_UNROLL
        for (int i = 0; i < 4; ++i) fours[lane].items.set(i, detail::recast<held_t<T>>(items[i]));
        places[lane] = first * 8 + count;
        __syncwarp(all_lanes);
        const int skipped = row * static_cast<int>(width);
        CASK_UNROLL
        for (int i = 0; i < 4; ++i) {
          const Index place = places[8 * i + lane / 4];
          const auto item = detail::recast<T>(fours[8 * i + lane / 4].items[row]);
          if (row < static_cast<int>(place & 7)) detail::write(out, (place >> 3) + skipped, item);
        }
        return __syncwarp(all_lanes);
      }
    }
    CASK_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i < count) detail::write(out, first + i * width, items[i]);
    }
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
