#include "row.hpp"

namespace bench {
namespace {

/// Empty where the data has no bearing on the time, or the parameter describes it.
const char* name_of(Fill fill) {
  switch (fill) {
    case Fill::equal: return "all equal";
    case Fill::rising: return "presorted";
    case Fill::falling: return "reversed";
    case Fill::periodic: return "periodic";
    case Fill::normal:
    case Fill::lattice: return "normal";
    case Fill::masked: return "masked with -inf";
    case Fill::uniform: return "uniform";
    case Fill::two_values: return "two values";
    case Fill::nearly_sorted: return "nearly sorted";
    case Fill::sparse_bits: return "sparse bits";
    case Fill::beats_sampling: return "against the sample";
    case Fill::zipf: return "Zipf";
    case Fill::hot_key: return "one hot key";
    case Fill::clusters: return "clusters";
    case Fill::copies: return "200 copies";
    case Fill::padded_2000: return "padded with 2,000";
    case Fill::padded_7000: return "padded with 7,000";
    case Fill::long_runs: return "long runs";
    case Fill::timestamps: return "timestamps";
    case Fill::morton_codes: return "Morton codes";
    case Fill::tile_and_depth: return "tile and depth";
    case Fill::edges: return "edges";
    case Fill::zipf_ids: return "Zipf ids";
    case Fill::cell_ids: return "cell ids";
    default: return "";
  }
}

std::string shape_title(const Row& row) {
  const std::string longest = std::to_string(row.shape.longest);
  if (row.call.form == Form::whole) return "";
  if (row.call.form == Form::rows) return "rows of " + longest;
  if (row.shape.power_law) return "power law";
  return (row.shape.shortest == row.shape.longest ? "all " : std::to_string(row.shape.shortest) + " to ") + longest;
}

std::string parameter_title(const Row& row) {
  std::string title = row.call.parameter.title;
  return row.parameter == 0 ? "" : title.replace(title.find("{}"), 2, std::to_string(row.parameter));
}

}  // namespace

const char* name_of(Family family) {
  switch (family) {
    case Family::reductions: return "reductions";
    case Family::scans: return "scans";
    case Family::selects: return "selects";
    case Family::runs: return "runs";
    case Family::segmented_reductions: return "segmented reductions";
    case Family::rows: return "Rows";
    case Family::segmented_scans: return "segmented scans";
    case Family::histograms: return "histograms";
    case Family::radix_sorts: return "radix sorts";
    case Family::merge_sort: return "MergeSort";
    case Family::counting_sort: return "CountingSort";
    case Family::distinct: return "Distinct";
    case Family::scatters: return "scatters";
    case Family::matrices: return "Matrix, invariant";
    case Family::segmented_sorts: return "segmented sorts";
    case Family::top_k: return "TopK";
    case Family::segment_top_k: return "SegmentTopK";
    case Family::ranks: return "Kth, Quantiles, Sample";
    case Family::searches: return "searches";
    case Family::merges: return "merges and sets";
    case Family::expansions: return "expansions";
    case Family::block_calls: return "block calls";
  }
  return "";
}

std::string title_of(const Row& row) {
  std::string title = row.call.name;
  const auto add = [&](const std::string& part, bool applies = true) {
    if (applies && !part.empty()) title += ", " + part;
  };
  add("Rows", row.call.form == Form::rows);
  add("Ranges", row.call.form == Form::ranges);
  add("shuffled", row.shuffled);
  add("DeviceCount", row.capacity != 0);
  add("capacity " + std::to_string(row.capacity), row.capacity > row.n);
  add("workspace", row.workspace);
  add("in place", row.in_place);
  add("misaligned", row.misaligned);
  add(name_of(row.fill));
  add(shape_title(row));
  add(parameter_title(row));
  return title;
}

std::string title_with_size(const Row& row) { return title_of(row) + ", n = " + std::to_string(row.n); }

}  // namespace bench
