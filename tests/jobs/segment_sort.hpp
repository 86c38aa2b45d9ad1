// Makers for either form of the calls: include their header first.
#pragma once

#include "support/sorting.hpp"

namespace test::segment_sort_jobs {

template <class Form, class Key>
struct SortedSegments : Segments<Form, Key> {
  explicit SortedSegments(Job& job) : Segments<Form, Key>(job), order(job) {
    this->items = hard_keys<Key>(job, this->layout.items, static_cast<int>(job.random() % Case::shapes));
    indices = this->each([&](Span span) { return sorting_indices(this->items, span, order); });
  }

  /// An array that moves with the keys, and its output.
  template <class T>
  std::pair<const T*, T*> moved(Job& job, const std::vector<T>& column) const {
    std::vector<T> result = job.of.in_place ? column : std::vector<T>(column.size(), Job::poison<T>());
    for (std::size_t k = 0; k < indices.size(); ++k) {
      gather(column, this->layout.spans[k].begin, indices[k], result, this->layout.spans[k].begin);
    }
    return job.through(column, result);
  }

  RandomOrder<Key> order;
  std::vector<std::vector<Index>> indices;
};

template <class Form, class Key>
void keys_alone(Job& job) {
  const SortedSegments<Form, Key> s(job);
  job.call = [keys = s.moved(job, s.items), n = s.layout.items, by = s.argument, count = s.count,
              order = s.order.argument()](const auto& options) {
    return cask::SegmentSort(keys.first, keys.second, n, by, count, order, options);
  };
}

template <class Form, class Key, class Value>
void pairs(Job& job) {
  const SortedSegments<Form, Key> s(job);
  job.call = [keys = s.moved(job, s.items), values = s.moved(job, random_items<Value>(job, s.layout.items)),
              n = s.layout.items, by = s.argument, count = s.count, order = s.order.argument()](const auto& options) {
    return cask::SegmentSortPairs(keys.first, keys.second, values.first, values.second, n, by, count, order, options);
  };
}

template <class Form, class Key, class Out = int>
void arg_sort(Job& job) {
  const SortedSegments<Form, Key> s(job);
  std::vector<Out> indices(s.layout.items, Job::poison<Out>());
  for (std::size_t k = 0; k < s.indices.size(); ++k) {
    std::copy(s.indices[k].begin(), s.indices[k].end(), indices.begin() + s.layout.spans[k].begin);
  }
  job.call = [in = job.input(s.items), out = job.output(indices), n = s.layout.items, by = s.argument, count = s.count,
              order = s.order.argument()](const auto& options) {
    return cask::SegmentArgSort(in, out, n, by, count, order, options);
  };
}

template <class Form, class Key, class Out = int>
void top_k(Job& job) {
  const SortedSegments<Form, Key> s(job);
  const auto segments = static_cast<Index>(s.indices.size());
  const Index k = std::min(random_k(job), 1 + 2 * job.of.n / std::max<Index>(segments, 1));
  std::vector<Key> values(segments * k, Job::poison<Key>());
  std::vector<Out> indices(segments * k, -1);
  for (Index i = 0; i < segments; ++i) {
    gather(s.items, s.layout.spans[i].begin, s.indices[i], values, i * k, k);
    std::copy_n(s.indices[i].begin(), std::min<Index>(k, s.indices[i].size()), indices.begin() + i * k);
  }
  job.call = [in = job.input(s.items), out = job.output(values), where = job.output(indices), n = s.layout.items,
              by = s.argument, count = s.count, k, order = s.order.argument()](const auto& options) {
    return cask::SegmentTopK(in, out, where, n, by, count, k, order, options);
  };
}

}  // namespace test::segment_sort_jobs
