// One line of the benchmark: a call, and the data to run it on.
#pragma once

#include "problem.hpp"

namespace bench {

/// What an array is filled with. Each is a function of the item's index alone.
enum class Fill : u8 {
  bits,
  small,   // -1, 0 or 1, so that float sums are exact and outputs can be compared
  normal,  // floats only
  index,
  flags,  // true for `parameter` percent
  runs,   // changes at `parameter` percent of the items
  segment_number,
  bin,  // below `parameter`
  equal,
  two_values,
  rising,
  falling,
  sparse_bits,  // each bit is set one time in 16
  beats_sampling,
  zipf,    // the k-th commonest key comes about 1/k as often as the first
  copies,  // about 200 of each key
  padded,  // uniform, but the last `parameter` keys are all ones
};

struct Input {
  Fill fill = Fill::bits;
  int item_bytes = 0;  // 0 for none
  bool floating = false;
};

enum class Lengths : u8 { none, fixed, uniform, power_law };

struct Output {
  int item_bytes = 0;
  Index items = 0;
  Index compared = all;  // how many must match the baseline's

  static constexpr Index all = -1, counted = -2;
};

struct Row {
  std::string call, data;
  Index n = 0;
  Input items, second;
  Output first_out, second_out;
  double moved_bytes = 0;  // the least that the call must read and write
  int parameter = 0;
  Lengths lengths = Lengths::none;  // segments of `parameter` items, or of 0 to `parameter`
  bool misaligned = false;
  bool cub_captures = true;
};

std::vector<Row> all_rows();

std::vector<int> make_offsets(const Row& row);
void fill(void* array, Input input, const Problem& problem);
bool same_bytes(const void* a, const void* b, std::size_t bytes, cudaStream_t stream);
void launch_empty_kernel(cudaStream_t stream);

}  // namespace bench
