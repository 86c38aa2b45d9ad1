#include <cstdio>
#include <regex>

#include "run.hpp"

namespace bench {
namespace {

constexpr const char* usage =
    "usage: cask_bench [--filter REGEX] [--json FILE] [--cold-only] [--random SEED [--rows N]] [--list]";

/// The options that were given, with their values.
using Arguments = std::map<std::string, std::string>;

Arguments parse(int argc, char** argv) {
  Arguments arguments;
  for (int i = 1; i < argc; ++i) {
    const std::string name = argv[i];
    const bool is_number = name == "--random" || name == "--rows";
    if (name == "--cold-only" || name == "--list") {
      arguments[name] = "";
    } else if ((is_number || name == "--filter" || name == "--json") && i + 1 < argc) {
      arguments[name] = argv[++i];
      if (is_number && !std::regex_match(argv[i], std::regex("[0-9]{1,18}"))) throw std::runtime_error(usage);
    } else {
      throw std::runtime_error(usage);
    }
  }
  return arguments;
}

std::string label_of(const Row& row) { return name_of(row.call.family) + (": " + title_with_size(row)); }

void keep_matches(std::vector<Row>& rows, const std::regex& filter) {
  const auto is_left_out = [&](const Row& row) {
    return !std::regex_search(title_with_size(row), filter) && !std::regex_search(label_of(row), filter);
  };
  rows.erase(std::remove_if(rows.begin(), rows.end(), is_left_out), rows.end());
}

/// Gives the number of rows that failed.
std::size_t print_worst(const std::vector<Row>& rows, const std::vector<double>& ratios) {
  std::multimap<double, const Row*> by_ratio;
  for (std::size_t i = 0; i < rows.size(); ++i) by_ratio.emplace(ratios[i], &rows[i]);
  const std::size_t failures = by_ratio.erase(0);
  std::printf("\n%zu rows, of which %zu failed. The worst of the others, by CUB's time over cask's, cold:\n",
              rows.size(), failures);
  int left = 25;
  for (auto each = by_ratio.begin(); each != by_ratio.end() && left > 0; ++each, --left)
    std::printf("%6.2f %s\n", each->first, title_with_size(*each->second).c_str());
  return failures;
}

int run_benchmark(Arguments arguments) {
  Grid grid = registered_grid();
#if defined(BENCH_HAS_NEWEST_CUB)
  add_newest_peers(&grid);
#else
  std::fprintf(stderr, "This build has the toolkit's CUB alone, so some baselines are weaker than they could be.\n");
#endif
  keep_matches(grid.rows, std::regex(arguments["--filter"]));

  const bool is_random = arguments.count("--random") != 0;
  arguments.emplace("--rows", "300");
  Plan plan;
  plan.rows =
      is_random ? random_rows(grid, std::stoull(arguments["--random"]), std::stoull(arguments["--rows"])) : grid.rows;
  plan.cold_only = arguments.count("--cold-only") != 0;
  plan.crossovers = !is_random && !plan.cold_only && arguments["--filter"].empty();
  if (plan.rows.empty()) throw std::runtime_error("there is no row to run");

  if (arguments.count("--list") != 0) {
    for (const Row& row : plan.rows) std::puts(label_of(row).c_str());
    return 0;
  }
  return print_worst(plan.rows, run(plan, grid, Results(arguments["--json"]))) == 0 ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  return bench::run_benchmark(bench::parse(argc, argv));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
