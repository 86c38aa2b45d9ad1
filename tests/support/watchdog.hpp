// A GPU that hangs never returns from a wait, so a test cannot fail in the ordinary way.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <future>
#include <string>
#include <thread>

namespace test {

/// Aborts the process if `calls` stays the same for `seconds`, after printing what `describe` returns.
class Watchdog {
 public:
  Watchdog(const std::atomic<std::uint64_t>& calls, int seconds, std::function<std::string()> describe) {
    thread_ = std::thread([&calls, seconds, describe = std::move(describe), end = ended_.get_future()] {
      for (std::uint64_t seen = calls; end.wait_for(std::chrono::seconds(seconds)) != std::future_status::ready;
           seen = calls) {
        if (calls != seen) continue;
        std::fprintf(stderr, "The GPU hangs after %s calls: %s\n", std::to_string(seen).c_str(), describe().c_str());
        std::abort();
      }
    });
  }
  ~Watchdog() {
    ended_.set_value();
    thread_.join();
  }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

 private:
  std::promise<void> ended_;
  std::thread thread_;
};

}  // namespace test
