#include "results.hpp"

#include <cstdio>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <utility>

namespace bench {
namespace {

constexpr std::string_view opening = "[", closing = "\n]\n";

std::string json(double number) {
  std::ostringstream out;
  out << std::setprecision(5) << number;
  return out.str();
}

std::string json(Index number) { return std::to_string(number); }
std::string json(const Pair& pair) { return "[" + json(pair.cask) + ", " + json(pair.cub) + "]"; }

std::string json(std::string text) {
  std::replace_if(text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  std::ostringstream out;
  out << std::quoted(text);
  return out.str();
}

using Fields = std::vector<std::pair<std::string, std::string>>;

std::string object(const Fields& fields) {
  std::string text;
  for (const auto& [name, value] : fields) text += (text.empty() ? "" : ", ") + json(name) + ": " + value;
  return "{" + text + "}";
}

}  // namespace

Results::Results(std::string path) : path_(std::move(path)) {
  if (!path_.empty() && !(std::ofstream(path_) << opening << closing << std::flush))
    throw std::runtime_error("cannot write " + path_);
}

void Results::append(const std::string& record) const {
  std::fflush(stdout);
  if (path_.empty()) return;
  std::fstream file(path_);
  file.seekp(-static_cast<std::streamoff>(closing.size()), std::ios::end);
  const bool is_first = file.tellp() == static_cast<std::streamoff>(opening.size());
  if (!(file << (is_first ? "\n" : ",\n") + record + std::string(closing) << std::flush))
    throw std::runtime_error("cannot write " + path_);
}

void Results::add(const Machine& machine) const {
  std::printf("%s: empty kernel %.1f us, read %.0f GB/s, copy %.0f GB/s, cask's checks and pool %.0f ns\n", machine.gpu,
              machine.empty_us, machine.read_bytes_per_us / 1000, machine.copy_bytes_per_us / 1000,
              machine.overhead_ns);
  std::printf("  cask us    CUB us |   cold  burst replay | limit |\n");
  append(object({{"kind", json("machine")},
                 {"gpu", json(machine.gpu)},
                 {"cuda", json(Index{CUDART_VERSION})},
                 {"empty_us", json(machine.empty_us)},
                 {"read_gb_per_s", json(machine.read_bytes_per_us / 1000)},
                 {"copy_gb_per_s", json(machine.copy_bytes_per_us / 1000)},
                 {"overhead_ns", json(machine.overhead_ns)}}));
}

void Results::add(const Crossover& crossover) const {
  std::printf("%s beats one core from %s items, or from %s with copies\n", crossover.call.c_str(),
              json(crossover.on_device).c_str(), json(crossover.with_copies).c_str());
  append(object({{"kind", json("crossover")},
                 {"call", json(crossover.call)},
                 {"on_device", json(crossover.on_device)},
                 {"with_copies", json(crossover.with_copies)}}));
}

void Results::add(const Row& row, const Result& result, const Machine& machine, double seconds) const {
  const double limit_us = machine.limit_us(result.read_bytes, result.written_bytes);
  std::printf("%9.1f %9.1f | %6.2f %6.2f %6.2f | %4.0f%% | %s\n", result.cold.cask, result.cold.cub,
              result.cold.ratio(), result.burst.ratio(), result.replay.ratio(), 100 * limit_us / result.cold.cask,
              title_with_size(row).c_str());

  Fields fields = {
      {"kind", json("row")},     {"family", json(name_of(row.call.family))}, {"title", json(title_of(row))},
      {"n", json(row.n)},        {"baseline", json(result.baseline)},        {"limit_us", json(limit_us)},
      {"seconds", json(seconds)}};
  if (row.headline) fields.emplace_back("headline", "true");
  for (const auto& [name, pair] : {std::pair{"cold_us", result.cold},
                                   {"burst_us", result.burst},
                                   {"replay_us", result.replay},
                                   {"priority_wait_us", result.priority_wait},
                                   {"scratch_bytes", result.scratch_bytes}}) {
    if (pair.cask != 0 || pair.cub != 0) fields.emplace_back(name, json(pair));
  }
  if (result.overlapped_burst != 0) fields.emplace_back("overlapped_burst_us", json(result.overlapped_burst));
  Fields others;
  for (const auto& [name, time] : result.others) others.emplace_back(name, json(time));
  if (!others.empty()) fields.emplace_back("others_us", object(others));
  append(object(fields));

  for (const std::string& warning : result.warnings) {
    std::printf("WARNING %s: %s\n", title_with_size(row).c_str(), warning.c_str());
    append(object({{"kind", json("warning")}, {"title", json(title_with_size(row))}, {"error", json(warning)}}));
  }
}

void Results::add_failure(const std::string& title, const std::string& error) const {
  std::printf("FAILED %s: %s\n", title.c_str(), error.c_str());
  append(object({{"kind", json("failure")}, {"title", json(title)}, {"error", json(error)}}));
}

}  // namespace bench
