// Makers for either form of the calls: include their header first.
#pragma once

#include "support/matrices.hpp"

namespace test::scatter_jobs {

/// Ids that come in runs, shuffled or not, with some out of range at both ends.
template <class Id>
struct RandomIds {
  RandomIds(Job& job, Index n) {
    Index id = std::is_signed_v<Id> ? -1 : 0;
    for (const Index length : random_lengths(job.random, n, job.of.shape))
      ids.insert(ids.end(), length, static_cast<Id>(id++));
    if (job.of.seed % 3 != 0) std::shuffle(ids.begin(), ids.end(), job.random);
    members.resize(std::max<Index>(id - 1 + static_cast<Index>(job.random() % 3), 0));
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (static_cast<std::size_t>(ids[i]) < members.size()) members[ids[i]].push_back(static_cast<Index>(i));
    }
  }

  std::vector<Id> ids;
  std::vector<std::vector<Index>> members;  // of each output
};

template <Folded What, class Out, class Input, class Id>
void scatter_of(Job& job, const Input& input, const RandomIds<Id>& by) {
  std::vector<Out> results;
  for (const auto& members : by.members) {
    for (Index column = 0; column < input.width; ++column) {
      std::vector<typename Input::Cell> cells;
      cells.reserve(members.size());
      for (const Index item : members) cells.push_back(input.cell(item, column));
      results.push_back(folded<What, Out>(cells));
    }
  }
  job.call = [in = input.argument, ids = job.input(by.ids), out = job.output(results), n = job.count(by.ids.size()),
              outputs = by.members.size()](const auto& options) {
    if constexpr (What == Folded::sum) return cask::ScatterSum(in, ids, out, n, outputs, options);
    if constexpr (What == Folded::min) return cask::ScatterMin(in, ids, out, n, outputs, options);
    if constexpr (What == Folded::max) return cask::ScatterMax(in, ids, out, n, outputs, options);
  };
}

template <Folded What, class Input, class Out = typename Input::Number, class Id = int>
void scatter(Job& job) {
  const Index n = Input::rows_for(job);
  scatter_of<What, Out>(job, Input(job, n), RandomIds<Id>(job, n));
}

}  // namespace test::scatter_jobs
