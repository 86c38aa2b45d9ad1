#include "grid.hpp"

#include <algorithm>
#include <utility>

namespace bench {
namespace {

std::vector<void (*)(Grid&)>& registered() {
  static std::vector<void (*)(Grid&)> functions;
  return functions;
}

}  // namespace

std::string key_of(const std::string& call_name, Form form) {
  return call_name + "/" + std::to_string(static_cast<int>(form));
}

Sweep Grid::add(const Call& call, const Function& function, const Peers& baselines) {
  ours[key_of(call)] = function;
  return Sweep(*this, call).against(baselines);
}

Sweep::Sweep(Grid& grid, const Call& call) : grid_(&grid), rows_(1) {
  rows_[0].call = call;
  rows_[0].fill = call.inputs[0].fill;
}

Sweep Sweep::against(const Peers& more) const {
  Peers& peers = grid_->peers[key_of(rows_[0].call)];
  peers.insert(peers.end(), more.begin(), more.end());
  return *this;
}

template <class T>
Sweep Sweep::times(T Row::* axis, const std::vector<T>& values) const {
  Sweep product = *this;
  product.rows_.clear();
  for (const Row& row : rows_) {
    for (const T value : values) product.rows_.emplace_back(row).*axis = value;
  }
  return product;
}

Sweep Sweep::fills(const std::vector<Fill>& values) const { return times(&Row::fill, values); }
Sweep Sweep::parameters(const std::vector<int>& values) const { return times(&Row::parameter, values); }
Sweep Sweep::shapes(const std::vector<Shape>& values) const { return times(&Row::shape, values); }
Sweep Sweep::with(bool Row::* flag) const { return times(flag, {true}); }
Sweep Sweep::device_count(Index capacity) const { return times(&Row::capacity, {capacity}); }

void Sweep::at(const Sizes& sizes) const {
  for (Row& row : times(&Row::n, sizes).rows_) {
    if (row.capacity != 0) row.capacity = std::max(row.capacity, row.n);
    if (row.shape.power_law || row.shape.longest <= row.n) grid_->rows.push_back(row);
  }
}

Registration::Registration(void (*add_rows)(Grid&)) { registered().push_back(add_rows); }

Grid registered_grid() {
  Grid grid;
  for (const auto add_rows : registered()) add_rows(grid);

  // Sweeps may cross, and a row must not count twice in a mean.
  std::map<std::string, std::size_t> places;
  std::vector<Row> distinct;
  for (const Row& row : grid.rows) {
    const auto [place, is_new] = places.emplace(title_with_size(row), distinct.size());
    if (is_new) distinct.push_back(row);
    distinct[place->second].headline |= row.headline;
  }
  std::stable_sort(distinct.begin(), distinct.end(),
                   [](const Row& a, const Row& b) { return a.call.family < b.call.family; });
  grid.rows = std::move(distinct);
  return grid;
}

}  // namespace bench
