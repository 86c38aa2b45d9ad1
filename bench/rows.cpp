#include "row.hpp"

namespace bench {
namespace {

constexpr Index kibi = 1024, mebi = kibi * kibi;
constexpr Input small_floats{Fill::small, 4, true}, normal_floats{Fill::normal, 4, true}, words{Fill::bits, 4},
    indices{Fill::index, 4};

class Rows {
 public:
  std::vector<Row> all;

  Rows() {
    reductions();
    scans();
    selects();
    segment_sums();
    small_sorts();
    grouping();
    segment_sorts();
    large_sorts();
    blocks();
  }

 private:
  /// `bytes` are moved for each item.
  Row& add(const std::string& call, const std::string& data, Index n, Input items, double bytes) {
    Row& row = all.emplace_back();
    row.call = call;
    row.data = data;
    row.n = n;
    row.items = items;
    row.first_out = {items.item_bytes, n};
    row.moved_bytes = bytes * static_cast<double>(n);
    return row;
  }

  void reductions() {
    for (const std::string call : {"Sum", "Max"}) {
      for (const int width : {4, 8}) {
        const auto add_one = [&](Index n, bool misaligned) {
          Row& row = add(call + (width == 4 ? " f32" : " f64"), misaligned ? "misaligned" : "", n,
                         {Fill::small, width, true}, width);
          row.first_out.items = 1;
          row.misaligned = misaligned;
        };
        for (const Index n : {kibi, 8 * kibi, Index{100003}, mebi, 16 * mebi, 256 * mebi}) add_one(n, false);
        add_one(256 * mebi, true);
      }
    }
  }

  static std::vector<Index> pass_sizes() { return {kibi, 100003, mebi, 16 * mebi, 256 * mebi}; }

  void scans() {
    for (const Index n : pass_sizes()) add("ExclusiveSum u32", "", n, words, 8);
    add("ExclusiveSum u32", "", 10000, words, 8);
    // The end of its one segment serves as the count.
    add_segments("ExclusiveSum u32, DeviceCount", {"capacity 256M", Lengths::fixed, 10000}, 10000, words, 8);
    for (const Index n : pass_sizes()) add("InclusiveSum f32", "", n, small_floats, 8);
    for (const Index n : pass_sizes()) add("ExclusiveSum u64", "", n, {Fill::bits, 8}, 16);
    for (const Index n : pass_sizes()) add("InclusiveSum u8", "", n, {Fill::bits, 1}, 2);
    for (const Index n : pass_sizes()) {
      Row& row = add("InclusiveSumByKey", "runs of about 10", n, small_floats, 12);
      row.second = {Fill::runs, 4};
      row.parameter = 10;
    }
  }

  /// `read` bytes for each item, and `written` for each that is kept.
  void add_selects(const std::string& call, int percent, Input items, Input second, int read, int written) {
    for (const Index n : pass_sizes()) {
      Row& row = add(call, std::to_string(percent) + "% kept", n, items, read + written * percent / 100.0);
      row.second = second;
      row.parameter = percent;
      row.first_out = {4, n, Output::counted};
      row.second_out = {4, n, written == 8 ? Output::counted : 0};
    }
  }

  void selects() {
    constexpr Input runs{Fill::runs, 4};
    for (const int percent : {50, 1}) {
      add_selects("FlaggedSelect", percent, words, {Fill::flags, 1}, 5, 4);
      add_selects("SelectIf", percent, words, {}, 4, 4);
    }
    add_selects("PartitionIf", 50, words, {}, 8, 0);
    add_selects("Unique", 50, {}, runs, 4, 4);
    add_selects("UniqueByKey", 50, small_floats, runs, 8, 8);
    add_selects("RunLengthEncode", 10, {}, runs, 4, 8);
    add_selects("ReduceByKey", 10, small_floats, runs, 8, 8);
  }

  struct Shape {
    const char* name;
    Lengths lengths;
    int parameter;
  };

  static std::vector<Shape> shapes() {
    return {{"all 4", Lengths::fixed, 4},
            {"0 to 32", Lengths::uniform, 32},
            {"0 to 256", Lengths::uniform, 256},
            {"all 1,024", Lengths::fixed, 1024},
            {"all 131,072", Lengths::fixed, 131072},
            {"all 4M", Lengths::fixed, 4 * mebi},
            {"power law", Lengths::power_law, 0}};
  }

  /// The harness adds the offsets and the segments' own outputs to the bytes moved.
  Row& add_segments(const std::string& call, const Shape& shape, Index n, Input items, double bytes) {
    Row& row = add(call, shape.name, n, items, bytes);
    row.lengths = shape.lengths;
    row.parameter = shape.parameter;
    return row;
  }

  void segment_sums() {
    for (const Shape& shape : shapes()) add_segments("SegmentSum", shape, 64 * mebi, small_floats, 4);
    add_segments("SegmentSum", {"all 100", Lengths::fixed, 100}, 30000, small_floats, 4);
    for (const Shape& shape : shapes()) {
      add_segments("SegmentInclusiveSum", shape, 64 * mebi, small_floats, 8).second = {Fill::segment_number, 4};
    }
    for (const int length : {1, 3, 16, 127, 1000, 50257}) {
      const std::string name = "rows of " + std::to_string(length);
      const Shape shape{name.c_str(), Lengths::fixed, length};
      const Index n = 64 * mebi / length * length;
      add_segments("SegmentSum, Rows", shape, n, small_floats, 4);
      add_segments("SegmentInclusiveSum, Rows", shape, n, small_floats, 8).second = {Fill::segment_number, 4};
    }
  }

  static void with_values(Row& row) {
    row.second = indices;
    row.second_out = {4, row.n};
    row.moved_bytes += 8 * static_cast<double>(row.n);
  }

  Row& add_pairs(const std::string& key, const std::string& data, Index n, Input keys) {
    Row& row = add("RadixSortPairs " + key, data, n, keys, 2 * keys.item_bytes);
    with_values(row);
    return row;
  }

  void small_sorts() {
    const std::pair<const char*, Fill> hard[] = {
        {"all equal", Fill::equal},  {"two values", Fill::two_values},   {"presorted", Fill::rising},
        {"reversed", Fill::falling}, {"sparse bits", Fill::sparse_bits}, {"against the sample", Fill::beats_sampling}};
    for (const Index n : {kibi, 8 * kibi, 64 * kibi, 256 * kibi, mebi}) {
      add_pairs("u32", "uniform", n, words);
      add_pairs("f32", "normal", n, normal_floats);
      add_pairs("u64", "uniform", n, {Fill::bits, 8});
      for (const auto& [name, fill] : hard) add_pairs("u32", name, n, {fill, 4});
      add("MergeSort", "uniform", n, words, 8);
    }
    add("MergeSort", "uniform", 16 * mebi, words, 8);
    for (const Index n : {Index{3001}, Index{20011}, Index{500009}}) add_pairs("u32", "uniform", n, words);
  }

  void grouping() {
    for (const Index n : {128 * kibi, mebi, 16 * mebi, 256 * mebi}) {
      for (const int k : {50, 1024}) {
        Row& row = add("TopK", "k = " + std::to_string(k), n, normal_floats, 4);
        row.second = indices;
        row.parameter = k;
        row.first_out = row.second_out = {4, n, k};
      }
    }
    for (const Index n : {8 * kibi, 100003 * Index{1}, mebi}) {
      Row& row = add("CountingSort", "256 buckets", n, {Fill::bin, 4}, 0);
      with_values(row);
      row.parameter = 256;
      row.first_out.compared = 257;
    }
    for (const auto& [bins, fill] :
         {std::pair{200, Fill::bin}, {1000, Fill::bin}, {10000, Fill::bin}, {50000, Fill::bin}, {200, Fill::equal}}) {
      Row& row = add("Bincount", std::to_string(bins) + (fill == Fill::bin ? " bins" : " bins, all in one"), 64 * mebi,
                     {fill, 4}, 4);
      row.parameter = bins;
      row.first_out.items = bins;
    }
  }

  void segment_sorts() {
    for (const bool pairs : {false, true}) {
      for (const Shape& shape : shapes()) {
        Row& row = add_segments(pairs ? "SegmentSortPairs" : "SegmentSort", shape, 64 * mebi, words, 8);
        if (pairs) with_values(row);
        row.cub_captures = false;
      }
    }
  }

  void blocks() {
    for (const std::string call : {"BlockSum", "BlockExclusiveSum"}) {
      for (const int threads : {256, 1024}) {
        const std::string data = "64 times, " + std::to_string(threads) + " threads";
        add(call + " u32", data, 4 * mebi, words, 4).parameter = threads;
        add(call + " f32", data, 4 * mebi, small_floats, 4).parameter = threads;
      }
    }
  }

  void large_sorts() {
    const std::pair<const char*, Fill> hard[] = {{"sparse bits", Fill::sparse_bits},
                                                 {"Zipf", Fill::zipf},
                                                 {"200 copies", Fill::copies},
                                                 {"all equal", Fill::equal},
                                                 {"presorted", Fill::rising}};
    for (const Index n : {16 * mebi, 256 * mebi}) {
      for (const auto& [name, fill] : hard) {
        add("RadixSort u32", name, n, {fill, 4}, 8);
        add_pairs("u32", name, n, {fill, 4});
        add_pairs("u64", name, n, {fill, 8});
      }
      for (const int copies : {2000, 7000}) {
        const std::string name = "padded with " + std::to_string(copies / 1000) + ",000";
        add("RadixSort u32", name, n, {Fill::padded, 4}, 8).parameter = copies;
        add_pairs("u32", name, n, {Fill::padded, 4}).parameter = copies;
        add_pairs("u64", name, n, {Fill::padded, 8}).parameter = copies;
      }
    }
    for (const Index n : {Index{1100009}, Index{1500007}, Index{5000011}, 16 * mebi, Index{70000027}, 256 * mebi}) {
      add("RadixSort u32", "uniform", n, words, 8);
      add("RadixSort f32", "normal", n, normal_floats, 8);
      add_pairs("u32", "uniform", n, words);
      add_pairs("f32", "normal", n, normal_floats);
      add_pairs("u64", "uniform", n, {Fill::bits, 8});
    }
    // The end of their one segment serves as the count.
    const Shape whole{"uniform", Lengths::fixed, 16 * mebi};
    add_segments("RadixSort u32, DeviceCount", whole, 16 * mebi, words, 8);
    with_values(add_segments("RadixSortPairs u32, DeviceCount", whole, 16 * mebi, words, 8));
  }
};

}  // namespace

std::vector<Row> all_rows() { return Rows().all; }

}  // namespace bench
