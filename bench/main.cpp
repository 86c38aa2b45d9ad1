// cask_bench [--filter REGEX] [--json FILE]
#include <cstdio>
#include <fstream>
#include <regex>
#include <sstream>
#include <utility>

#include "measure.hpp"
#include "timing.hpp"

namespace bench {
namespace {

struct Machine {
  std::string gpu;
  double launch_us, copy_bytes_per_us, overhead_ns;

  /// An empty launch, or a copy of the bytes that the call must move.
  [[nodiscard]] double limit_us(const Result& result) const {
    return std::max(launch_us, result.moved_bytes / copy_bytes_per_us);
  }
};

Machine measure_machine(cudaStream_t stream) {
  cudaDeviceProp properties{};
  must(cudaGetDeviceProperties(&properties, 0));
  const double speed = copy_speed(stream);  // first, to raise the clocks
  return {properties.name, burst_us({[=] { launch_empty_kernel(stream); }}, stream)[0], speed, overhead_ns(stream)};
}

std::string title(const Row& row) {
  return row.call + (row.data.empty() ? "" : ", " + row.data) + ", n = " + std::to_string(row.n);
}

double ratio(const Pair& pair) { return pair.cub / pair.cask; }

std::string json_of(const Row& row, const Result& result, const Machine& machine) {
  std::ostringstream out;
  out.precision(5);
  out << R"({"call": ")" << row.call << R"(", "data": ")" << row.data << R"(", "n": )" << row.n << R"(, "baseline": ")"
      << result.baseline << R"(", "limit_us": )" << machine.limit_us(result);
  for (const auto& [name, pair] :
       {std::pair{"burst_us", result.burst}, {"wait_us", result.wait}, {"replay_us", result.replay}}) {
    out << ", \"" << name << "\": [" << pair.cask << ", " << pair.cub << "]";
  }
  out << R"(, "cub_allocating_us": )" << result.cub_allocating << R"(, "scratch_bytes": [)" << result.cask_scratch
      << ", " << result.cub_scratch << R"(], "others_us": {)";
  const char* separator = "";
  for (const auto& [name, time] : result.others) out << std::exchange(separator, ", ") << '"' << name << "\": " << time;
  out << "}}";
  return out.str();
}

std::string json_of(const std::vector<Crossover>& crossovers) {
  std::ostringstream out;
  const char* separator = "";
  for (const Crossover& each : crossovers) {
    out << std::exchange(separator, ",") << R"({"call": ")" << each.call << R"(", "on_device": )" << each.on_device
        << R"(, "with_copies": )" << each.with_copies << "}";
  }
  return out.str();
}

Table all_contenders() {
  Table table;
  add_cask_reductions(table);
  add_cask_scans(table);
  add_cask_segments(table);
  add_cask_sorts(table);
  add_cask_segment_sorts(table);
  add_cask_blocks(table);
  add_toolkit_peers(&table);
#if defined(BENCH_HAS_NEWEST_CUB)
  add_newest_peers(&table);
#endif
  return table;
}

int run(const std::regex& filter, const std::string& json_path) {
  std::vector<Row> rows = all_rows();
  rows.erase(
      std::remove_if(rows.begin(), rows.end(), [&](const Row& row) { return !std::regex_search(title(row), filter); }),
      rows.end());
  if (rows.empty()) throw std::runtime_error("no row matches the filter");

  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const Table table = all_contenders();
  const Machine machine = measure_machine(stream);
  std::printf("%s: empty launch %.1f us, copy %.0f GB/s, cask's checks and pool %.0f ns\n", machine.gpu.c_str(),
              machine.launch_us, machine.copy_bytes_per_us / 1000, machine.overhead_ns);
  std::printf("%-68s %9s %9s | CUB over cask: burst, wait, wait with cudaMalloc, replay | limit over cask\n", "",
              "cask us", "CUB us");

  std::string json;
  int failures = 0, number = 0;
  for (const Row& row : rows) {
    std::printf("%3d/%zu %-60s ", ++number, rows.size(), title(row).c_str());
    std::fflush(stdout);
    try {
      const Result result = measure(row, table, stream);
      std::printf("%9.1f %9.1f | %6.2f %6.2f %6.2f %6.2f | %3.0f%%", result.burst.cask, result.burst.cub,
                  ratio(result.burst), ratio(result.wait), result.cub_allocating / result.wait.cask,
                  ratio(result.replay), 100 * machine.limit_us(result) / result.burst.cask);
      for (const auto& [name, time] : result.others) std::printf(" | %s %.1f", name.c_str(), time);
      std::printf("\n");
      json += (json.empty() ? "\n  " : ",\n  ") + json_of(row, result, machine);
    } catch (const std::exception& error) {
      std::printf("FAILED: %s\n", error.what());
      ++failures;
    }
  }
  if (!json_path.empty()) {
    std::ofstream file(json_path);
    file << R"({"gpu": ")" << machine.gpu << R"(", "cuda": )" << CUDART_VERSION << R"(, "launch_us": )"
         << machine.launch_us << R"(, "copy_gb_per_s": )" << machine.copy_bytes_per_us / 1000 << R"(, "overhead_ns": )"
         << machine.overhead_ns << R"(, "crossovers": [)" << json_of(measure_crossovers(table, stream))
         << R"(], "rows": [)" << json << "\n]}\n";
    if (!file.flush()) throw std::runtime_error("cannot write " + json_path);
  }
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  std::map<std::string, std::string> options{{"--filter", ""}, {"--json", ""}};
  for (int i = 1; i < argc; i += 2) {
    if (options.count(argv[i]) == 0 || i + 1 == argc)
      throw std::runtime_error("usage: cask_bench [--filter REGEX] [--json FILE]");
    options[argv[i]] = argv[i + 1];
  }
  return bench::run(std::regex(options["--filter"]), options["--json"]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
