#include "own_calls.hpp"

#include <cask/detail/steps/each.cuh>
#include <cask/segment_reduce.cuh>

#include "../src/parts.cuh"

namespace cask::detail {
namespace {

/// One kernel serves all three: a scan waits for memory, not for its operator.
struct Running {
  enum Kind : std::uint8_t { minimum, maximum, product } kind;

  template <class T>
  CASK_DEVICE T operator()(const T& a, const T& b) const {
    if (kind != product) return kind == maximum ? Maximum{}(a, b) : Minimum{}(a, b);
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<Word>(a) * static_cast<Word>(b));
    } else {
      return a * b;
    }
  }
};

cudaError_t scan_rows(const Options& options, AnyArray in, AnyArray out, const AnySegments& rows, Running op) {
  const auto scan = [&](auto tag) {
    using Numbers = typename decltype(tag)::type;
    return SegmentInclusiveScan(as_input<Numbers>(in), as<Numbers>(out), Rows(rows.row_length), rows.count, op,
                                options);
  };
  if (in.type.kind == ItemType::signed_integer) return scan(Tag<Erased<Index>>{});
  if (!in.type.is_float()) return scan(Tag<Erased<Word>>{});
  if (in.type.bytes == 8 || out.type.bytes == 8) return scan(Tag<Erased<double>>{});
  return in.type.bytes == 4 && out.type.bytes == 4 ? scan(Tag<float*>{}) : scan(Tag<Erased<float>>{});
}

struct alignas(16) SixteenBytes {
  Word halves[2];
};

/// Rows are moved in units of `T`.
template <class T>
struct TakeUnit {
  const T* in;
  T* out;
  Erased<Index> ids;
  Index width, stride, rows;

  CASK_DEVICE void operator()(Index i) const {
    const Index row = (i | width) >> 32 == 0 ? static_cast<unsigned>(i) / static_cast<unsigned>(width) : i / width;
    const Index id = ids[row];
    out[i] = id >= 0 && id < rows ? in[id * stride + (i - row * width)] : T{};
  }
};

cudaError_t take_rows(const Options& options, const AnyMatrix& in, AnyArray out, Count n) {
  const Index item_bytes = in.numbers.type.bytes, row_bytes = in.width * item_bytes;
  const Index stride_bytes = in.row_stride * item_bytes;
  const auto take = [&](auto tag) {
    using T = typename decltype(tag)::type;
    constexpr Index unit = sizeof(T);
    const TakeUnit<T> body{as<const T*>(in.numbers), as<T*>(out),         as<Erased<Index>>(in.ids),
                           row_bytes / unit,         stride_bytes / unit, in.num_rows};
    Invocation call("TakeRows", options);
    return run_steps(call, [&](Steps& steps) { for_each(steps, extent_of(n), body, body.width); });
  };
  const auto sizes = reinterpret_cast<std::uintptr_t>(in.numbers.data) | reinterpret_cast<std::uintptr_t>(out.data) |
                     static_cast<std::uintptr_t>(row_bytes | stride_bytes);
  return sizes % 16 == 0 ? take(Tag<SixteenBytes>{}) : by_width(static_cast<int>(sizes & (0 - sizes)), take);
}

}  // namespace

CASK_HANDLER(RunningExtreme, AnyArray in, AnyArray out, const AnySegments& rows, Order order) {
  return scan_rows(options, in, out, rows, {ordering_of(order).descending ? Running::maximum : Running::minimum});
}

CASK_HANDLER(RunningProduct, AnyArray in, AnyArray out, const AnySegments& rows) {
  return scan_rows(options, in, out, rows, {Running::product});
}

CASK_HANDLER(TakeRows, const AnyMatrix& in, AnyArray out, Count n) { return take_rows(options, in, out, n); }

/// The package always gives it a gather, and so a Matrix.
CASK_DEFINE(run_compiled<declare::OfMatrix<declare::TakeRows>>(request), run_compiled<declare::TakeRows>)

}  // namespace cask::detail
