// Large jobs take far longer to make than to run, so these make them on several threads.
#pragma once

#include <algorithm>

#include "support/job.hpp"

namespace test {

/// One job for each name, from `from` with seeds that count up from its own.
template <class AnyJob = Job>
std::vector<std::unique_ptr<AnyJob>> make_jobs(const std::vector<std::string>& names, const Case& from) {
  std::vector<std::unique_ptr<AnyJob>> jobs(names.size());
  std::atomic<std::size_t> next{0};
  on_threads(8, [&](int) {
    for (std::size_t i = next++; i < names.size(); i = next++) {
      Case own = from;
      own.seed += i;
      jobs[i] = std::make_unique<AnyJob>(Job::makers().at(names[i]), own);
    }
  });
  if (std::count(jobs.begin(), jobs.end(), nullptr) != 0) throw std::runtime_error("a job could not be made");
  return jobs;
}

/// Calls `visit(name, job)` for every registered job. Only a few exist at a time, and none is made or freed meanwhile.
template <class AnyJob = Job, class Visit>
void for_each_job(Case from, Visit visit) {
  constexpr std::size_t at_a_time = 16;
  const std::vector<std::string> all = Job::names();
  for (std::size_t first = 0; first < all.size(); first += at_a_time, from.seed += at_a_time) {
    const std::vector<std::string> names(all.begin() + first, all.begin() + std::min(first + at_a_time, all.size()));
    const auto jobs = make_jobs<AnyJob>(names, from);
    for (std::size_t i = 0; i < names.size(); ++i) visit(names[i], *jobs[i]);
  }
}

inline bool contains_any(const std::string& name, const std::vector<std::string>& parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](const std::string& part) { return name.find(part) != std::string::npos; });
}

}  // namespace test
