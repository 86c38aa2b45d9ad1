// The table of rows and of those who compete in them, and the means by which the files in rows/ fill it.
#pragma once

#include <map>

#include "row.hpp"

namespace bench {

struct Peer {
  std::string name;
  Function function;
  bool captures = true;     // in a graph
  bool keeps_ties = true;   // else the indices of equal items may differ from cask's, and are not compared
  bool is_baseline = true;  // else it is only shown beside them
};

using Peers = std::vector<Peer>;
using Sizes = std::vector<Index>;

class Sweep;

struct Grid {
  std::vector<Row> rows;
  std::map<std::string, Function> ours;  // both by key_of() their call
  std::map<std::string, Peers> peers;

  Sweep add(const Call& call, const Function& function, const Peers& baselines);
};

std::string key_of(const std::string& call_name, Form form = Form::whole);
inline std::string key_of(const Call& call) { return key_of(call.name, call.form); }

/// Some rows of one call. Each axis gives the product of these rows with its values, and at() enters them in the grid.
class Sweep {
 public:
  Sweep(Grid& grid, const Call& call);

  [[nodiscard]] Sweep against(const Peers& more) const;

  [[nodiscard]] Sweep fills(const std::vector<Fill>& values) const;
  [[nodiscard]] Sweep parameters(const std::vector<int>& values) const;
  [[nodiscard]] Sweep shapes(const std::vector<Shape>& values) const;
  /// Sets one of a row's flags.
  [[nodiscard]] Sweep with(bool Row::* flag) const;
  /// The capacity is the row's size unless that is smaller than this one.
  [[nodiscard]] Sweep device_count(Index capacity = 1) const;

  void at(const Sizes& sizes) const;
  void headline_at(const Sizes& sizes) const { with(&Row::headline).at(sizes); }

 private:
  template <class T>
  [[nodiscard]] Sweep times(T Row::* axis, const std::vector<T>& values) const;

  Grid* grid_;
  std::vector<Row> rows_;
};

/// Both sides of each threshold, which is the last value before a dispatch changes its mind.
template <class T = Index>
std::vector<T> around(std::initializer_list<Index> thresholds) {
  std::vector<T> values;
  for (const Index last : thresholds) values.insert(values.end(), {static_cast<T>(last), static_cast<T>(last + 1)});
  return values;
}

/// A file in rows/ defines one of these, so that no list of the files has to be kept.
struct Registration {
  explicit Registration(void (*add_rows)(Grid& grid));
};

/// What the files that were linked with this copy of the function have registered, family by family.
Grid registered_grid();

/// Rows like the grid's, with sizes, lengths and parameters of any magnitude.
std::vector<Row> random_rows(const Grid& grid, u64 seed, std::size_t count);

}  // namespace bench

/// The newest CUB is built into a shared library, which shows nothing but this.
extern "C" __attribute__((visibility("default"))) void add_newest_peers(bench::Grid* grid);
