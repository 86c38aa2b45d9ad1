// A call to the compiled library, with its types turned into values.
#pragma once

#include <cask/core.hpp>
#include <cask/order.hpp>

namespace cask::detail {
inline namespace v1 {

struct ItemType {
  enum Kind : std::uint8_t { boolean, unsigned_integer, signed_integer, ieee_float, brain_float };

  Kind kind = unsigned_integer;
  std::uint8_t bytes = 0;  // an output of that width is not written

  [[nodiscard]] CASK_HOST_DEVICE constexpr bool is_float() const { return kind >= ieee_float; }
  constexpr bool operator==(const ItemType& other) const { return kind == other.kind && bytes == other.bytes; }
};

struct AnyArray {
  void* data = nullptr;
  ItemType type;
  ResultState* result = nullptr;  // in place of `data`, for a HostResult
};

struct AnySegments {
  enum Form : std::uint8_t { none, offsets, rows, ranges };

  Form form = none;
  AnyArray begins{}, ends{};  // offsets are `begins`
  std::int64_t row_length = 0;
  std::int64_t limit = std::numeric_limits<std::int64_t>::max();  // offsets are read as no more than this
};

/// A bound of a histogram.
struct AnyNumber {
  ItemType type;
  std::uint64_t integer = 0;
  double real = 0;
};

/// By family. Each stands for its segmented form too.
enum class Operation : std::uint8_t {
  sum,
  inclusive_sum,
  exclusive_sum,
  offsets,
  inclusive_sum_by_key,
  exclusive_sum_by_key,
  min,
  max,
  arg_min,
  arg_max,
  flagged_select,
  nonzero,
  unique,
  unique_by_key,
  run_length_encode,
  sort,
  sort_pairs,
  arg_sort,
  top_k,
  counting_sort,
  bincount,
  histogram,
};

/// The types must suit the operation, by the rules in cask.hpp.
struct Request {
  Operation operation = Operation::sum;
  Options options{};
  Count n = 0;
  AnyArray in{}, out{};
  AnyArray second{};      // flags, the keys of a scan, or the values of pairs
  AnyArray second_out{};  // values, indices, lengths or offsets
  AnyArray out_count{};
  Order order = ascending;
  std::int64_t k = 0;  // or the number of bins or buckets
  AnySegments segments{};
  Count num_segments = 0;
  AnyNumber low{}, high{};
};

CASK_VISIBILITY("hidden") cudaError_t run_compiled(const Request& request);

}  // namespace v1
}  // namespace cask::detail
