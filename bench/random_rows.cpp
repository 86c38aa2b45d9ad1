// The random mode, which looks for cliffs between the grid's rows.
#include <algorithm>
#include <cmath>
#include <random>

#include "grid.hpp"

namespace bench {
namespace {

class Draw {
 public:
  explicit Draw(u64 seed) : random_(seed) {}

  template <class T>
  const T& one_of(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  /// Every magnitude is as likely as another.
  Index from(Index least, Index most) {
    const double unit = static_cast<double>(random_() >> 11) * 0x1p-53;
    const double ratio = static_cast<double>(most + 1) / static_cast<double>(least);
    return std::min(most, static_cast<Index>(static_cast<double>(least) * std::pow(ratio, unit)));
  }

 private:
  std::mt19937_64 random_;
};

/// What holds for the model still holds afterwards: that no segment is empty, and that none is shorter than k.
Row vary(Row row, Index most_items, Draw& draw) {
  row.headline = false;
  row.n = draw.from(row.call.least_items, most_items);
  if (row.capacity != 0) row.capacity = draw.from(row.n, 2 * row.n);

  Shape& shape = row.shape;
  if (row.call.form != Form::whole && !shape.power_law) {
    const auto longest = static_cast<int>(draw.from(1, std::min(row.n, 2 * mebi)));
    const int shortest = shape.shortest == 0 ? 0 : static_cast<int>(draw.from(1, longest));
    shape = shape.shortest == shape.longest ? all(longest) : between(shortest, longest);
  }

  const Parameter& range = row.call.parameter;
  if (row.parameter != 0 && range.most != 0) row.parameter = static_cast<int>(draw.from(range.least, range.most));
  if (row.call.outputs[0].written == Extent::k_each) {
    const Index room = row.call.form == Form::whole ? row.n : shape.shortest;
    row.parameter = static_cast<int>(std::min<Index>(row.parameter, room));
  }
  return row;
}

}  // namespace

std::vector<Row> random_rows(const Grid& grid, u64 seed, std::size_t count) {
  // A family is drawn first, so that those with many rows in the grid do not crowd out the others.
  std::vector<std::vector<const Row*>> families;
  std::map<std::string, Index> largest;
  for (const Row& row : grid.rows) {
    if (families.empty() || families.back()[0]->call.family != row.call.family) families.emplace_back();
    families.back().push_back(&row);
    Index& most = largest[key_of(row.call)];
    most = std::clamp(row.n, most, 256 * mebi);
  }

  Draw draw(seed);
  std::vector<Row> rows;
  while (rows.size() < count && !families.empty()) {
    const Row& model = *draw.one_of(draw.one_of(families));
    rows.push_back(vary(model, largest[key_of(model.call)], draw));
  }
  return rows;
}

}  // namespace bench
