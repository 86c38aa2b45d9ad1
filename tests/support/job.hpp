// A job is one call on seeded random data, with the result that a plain CPU version gives. Each family registers a
// maker for each of its calls and types, and the contract's tests then put every one through every promise.
#pragma once

#include <cstring>
#include <deque>
#include <map>
#include <random>

#include "device.hpp"

namespace test {

/// What a job is made from. A maker ignores what does not apply to its call.
struct Case {
  static constexpr int shapes = 8;

  std::uint64_t seed = 0;
  Index n = 0;
  int shape = 0;  // of the segments, runs, flags or keys
  bool misaligned = false, device_count = false, in_place = false;

  Index capacity = 0;  // if not 0, the count is on the device, under this
  bool roomy = false;  // each output has room for n more items at either end, which a call on other inputs might keep

  static Case random(std::uint64_t seed, Index most_items);
  [[nodiscard]] std::string text() const;
};

class Job {
 public:
  using Maker = void (*)(Job&);

  Job(Maker maker, const Case& from);

  /// The makers by name.
  static std::map<std::string, Maker>& makers();
  static std::vector<std::string> names();

  cudaError_t run(const cask::Options& options) const { return call(options); }

  /// Puts back the inputs, and poison in the outputs.
  void reset() const;

  /// Every output is right, and no other byte has changed, guards included. The call must have finished.
  [[nodiscard]] testing::AssertionResult is_right() const;
  [[nodiscard]] testing::AssertionResult is_untouched() const;

#if defined(CASK_SIMULATOR)
  /// Makes the call, and waits for it, while its counts and inputs change all the time. They only take values that they
  /// might have had. Then no byte outside the outputs may have changed.
  [[nodiscard]] testing::AssertionResult stays_within_its_outputs(const cask::Options& options) const;
#endif

  /// For a check on the device: gives each array with three tables of its length, end to end. They hold its bytes
  /// before the call, its bytes after it, and which of those bits are specified.
  void each_array(const std::function<void(unsigned char*, const std::vector<unsigned char>&)>& visit) const;

  // For makers.
  const Case of;
  std::mt19937_64 random;
  std::function<cudaError_t(const cask::Options&)> call;
  bool waits = false;  // for the GPU, so that it cannot be captured

  /// Its allocation ends with its last item, so that a sanitizer sees any read past that.
  template <class T>
  const T* input(const std::vector<T>& items) {
    return static_cast<T*>(add(bytes_of(items), bytes_of(items), sizeof(T), alignof(T), false));
  }

  /// Poison, of which the call should overwrite the start with `expected`.
  template <class T>
  T* output(const std::vector<T>& expected) {
    return static_cast<T*>(add({}, bytes_of(expected), sizeof(T), alignof(T), true));
  }

  /// An input and its output, which are one array if the case and the types allow.
  template <class In, class Out>
  std::pair<const In*, Out*> through(const std::vector<In>& items, const std::vector<Out>& expected) {
    if (!shares<In, Out>()) return {input(items), output(expected)};
    void* both = add(bytes_of(items), bytes_of(expected), sizeof(In), alignof(In), true);
    return {static_cast<In*>(both), static_cast<Out*>(both)};
  }

  template <class In, class Out>
  [[nodiscard]] bool shares() const {
    return of.in_place && std::is_same_v<In, Out>;
  }

  /// What an output holds where the call writes nothing.
  template <class T>
  static T poison() {
    T item;
    std::memset(static_cast<void*>(&item), poison_byte, sizeof(T));
    return item;
  }

  /// Item `index` of the latest array may come out as anything.
  void unspecified(Index index) { arrays_.back().unspecified.push_back(index); }

  /// `n` as the case wants it: itself, or on the device with a larger capacity.
  cask::Count count(Index n);

 private:
  using Bytes = std::vector<unsigned char>;
  static constexpr unsigned char poison_byte = 0xa5;

  struct Array {
    DeviceArray<unsigned char> memory;
    Bytes before, after;
    std::size_t start, item_bytes;
    std::size_t bytes, room;  // the latter on each side, within the guards
    bool is_output, is_count = false;
    std::vector<Index> unspecified{};
  };

  template <class T>
  static Bytes bytes_of(const std::vector<T>& items) {
    const auto* first = reinterpret_cast<const unsigned char*>(items.data());
    return Bytes(first, first + items.size() * sizeof(T));
  }

  template <class T>
  cask::Count count_on_device(Index n, Index capacity) {
    const T* const count = input(std::vector<T>{static_cast<T>(n)});
    arrays_.back().is_count = true;
    return cask::DeviceCount(count, capacity);
  }

  void* add(const Bytes& before, const Bytes& after, std::size_t item_bytes, std::size_t alignment, bool guarded);
  [[nodiscard]] testing::AssertionResult holds(Bytes Array::* wanted) const;

  std::deque<Array> arrays_;
};

struct Register {
  Register(std::initializer_list<std::pair<const std::string, Job::Maker>> makers) noexcept {
    Job::makers().insert(makers);
  }
};

/// Lengths that add up to `n`, in one of the cases' shapes: from all 1 to one long, and with long rows of zeros.
std::vector<Index> random_lengths(std::mt19937_64& random, Index n, int shape);

}  // namespace test
