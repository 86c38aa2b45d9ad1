// This is linked beside the headers' jobs, and again beside the compiled library's.
#include <algorithm>

#include "every_schema.hpp"
#include "support/job.hpp"

namespace test {
namespace {

#if defined(CASK_COMPILED_JOBS)
constexpr bool has_functors = false;
#else
constexpr bool has_functors = true;
#endif

TEST(EveryCall, HasAContractJob) {
  const std::vector<std::string> jobs = Job::names();
  for (const auto& schema : every_schema()) {
    if (schema.takes_function() && !has_functors) continue;
    const auto is_its_job = [&](const std::string& job) { return job.substr(0, job.find('_')) == schema.name; };
    EXPECT_TRUE(std::any_of(jobs.begin(), jobs.end(), is_its_job)) << "register a job named " << schema.name << "_...";
  }
}

}  // namespace
}  // namespace test
