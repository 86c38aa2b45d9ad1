// One line of the benchmark: a call, and the data to run it on.
#pragma once

#include <string>
#include <vector>

#include "problem.hpp"

namespace bench {

enum class Family : u8 {
  reductions,
  scans,
  selects,
  runs,
  segmented_reductions,
  rows,
  segmented_scans,
  histograms,
  radix_sorts,
  merge_sort,
  counting_sort,
  distinct,
  scatters,
  matrices,
  segmented_sorts,
  top_k,
  segment_top_k,
  ranks,
  searches,
  merges,
  expansions,
  block_calls,
};

/// What an array holds. Each item is a function of its index alone.
enum class Fill : u8 {
  // These suit every type.
  summable,  // so small that float sums are exact in any order, and can be compared
  equal,
  rising,
  falling,
  periodic,  // rises over each 4,096 items
  // These suit floats.
  normal,
  lattice,  // normal, but never so near to the edge of a bin that rounding could decide
  masked,   // normal, with -inf for nine in ten
  // These suit integers and structs.
  uniform,
  two_values,
  nearly_sorted,
  sparse_bits,  // each bit is set one time in 16
  beats_sampling,
  zipf,  // the k-th commonest key comes about 1/k as often as the first
  hot_key,
  clusters,
  copies,  // about 200 of each key
  padded_2000,
  padded_7000,     // uniform, but the last keys are all ones
  long_runs,       // of 10,000 equal keys
  timestamps,      // nanoseconds over a month, half of them in short bursts
  morton_codes,    // of points on spheres of very different sizes
  tile_and_depth,  // of the splats of a rasterizer, in 45 bits
  edges,           // a source above a target, both with a power law
  zipf_ids,        // of `parameter` bits
  cell_ids,        // of `parameter` bits; in order but for the particles that have just left their cells
  two_runs,        // each half rises, and a third of its keys are in the other
  flags,           // true for `parameter` percent
  runs,            // of `parameter` items on average
  any_index,       // any index of the array itself
  index,           // from the start of the item's segment, if there are segments
  segment_number,
};

enum class Encoding : u8 { integer, id, ieee_float, bfloat };  // an id is an integer below `parameter`

/// How many items of an array a call has to read or write.
enum class Extent : u8 {
  none,  // an input that only a baseline needs
  one,
  items,
  items_and_one,
  kept,  // as many as the call's count says
  rejected,
  segments,
  bins,
  bins_and_one,
  k_each,  // `parameter` for each segment, or for the whole array
};

struct Input {
  int item_bytes = 0;
  Encoding encoding = Encoding::integer;
  Fill fill = Fill::uniform;
  Extent read = Extent::items;
  int width = 1;  // of a Matrix, each of whose items is this many of `item_bytes`
};

struct Output {
  int item_bytes = 0;
  Extent written = Extent::items;
};

struct Parameter {
  const char* title = "";   // with {} in place of the number
  int least = 0, most = 0;  // what the random mode may draw; with zeros it keeps to the grid's values
};

/// How cask is told of the segments.
enum class Form : u8 { whole, offsets, rows, ranges };

/// A call with its types and operator: one instantiation of a template.
struct Call {
  Family family = Family::reductions;
  std::string name;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  Parameter parameter = {};
  Form form = Form::whole;
  Index least_items = 16;
};

/// The segments' lengths. There are as many whole segments as fit in the row's items.
struct Shape {
  int shortest = 0, longest = 0;
  bool power_law = false;  // else evenly spread
};

constexpr Shape all(int length) { return {length, length, false}; }
constexpr Shape between(int shortest, int longest) { return {shortest, longest, false}; }
constexpr Shape power_law{1, 4 * mebi, true};

struct Row {
  Call call;
  Index n = 0;
  Fill fill = Fill::uniform;  // of the first input
  int parameter = 0;
  Shape shape = {};
  Index capacity = 0;  // of a DeviceCount, if it is not 0
  bool workspace = false, misaligned = false, in_place = false, shuffled = false;
  bool headline = false;  // the docs show it even if it does not lose
};

const char* name_of(Family family);

/// Names all that sets a row apart but its size.
std::string title_of(const Row& row);
std::string title_with_size(const Row& row);

}  // namespace bench
