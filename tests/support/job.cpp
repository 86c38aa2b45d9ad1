#include "job.hpp"

#include <algorithm>
#include <cmath>

namespace test {

Case Case::random(std::uint64_t seed, Index most_items) {
  std::mt19937_64 bits(seed);
  const double size = std::pow(static_cast<double>(most_items + 1), std::generate_canonical<double, 53>(bits));
  const auto coin = [&] { return bits() % 2 == 0; };
  return {seed, static_cast<Index>(size) - 1, static_cast<int>(bits() % shapes), coin(), coin(), coin()};
}

std::string Case::text() const {
  return "seed " + std::to_string(seed) + ", n " + std::to_string(n) + ", shape " + std::to_string(shape) +
         (misaligned ? ", misaligned" : "") + (device_count ? ", device count" : "") + (in_place ? ", in place" : "");
}

Job::Job(Maker maker, const Case& from) : of(from), random(from.seed) { maker(*this); }

std::map<std::string, Job::Maker>& Job::makers() {
  static std::map<std::string, Maker> all;
  return all;
}

std::vector<std::string> Job::names() {
  std::vector<std::string> all;
  for (const auto& [name, maker] : makers()) all.push_back(name);
  return all;
}

void* Job::add(const Bytes& before, const Bytes& after, std::size_t item_bytes, std::size_t alignment, bool guarded) {
  constexpr std::size_t guard = 512;
  const std::size_t room = guarded && of.roomy ? (of.n * item_bytes / guard + 1) * guard : 0,
                    margin = guarded ? guard + room : 0;
  const std::size_t start = margin + (of.misaligned ? alignment * (1 + 2 * (random() % 4)) : 0);
  const std::size_t bytes = std::max({before.size(), after.size(), item_bytes});
  Bytes first(start + bytes + margin, poison_byte);
  std::copy(before.begin(), before.end(), first.data() + start);
  Bytes last = first;
  std::copy(after.begin(), after.end(), last.data() + start);
  arrays_.push_back({DeviceArray<unsigned char>(first), first, last, start, item_bytes, bytes, room, guarded});
  return arrays_.back().memory.get() + start;
}

cask::Count Job::count(Index n) {
  if (of.capacity != 0) return count_on_device<Index>(n, of.capacity);
  if (!of.device_count) return n;
  const Index slack[] = {0, 1, 777, 3 * n + 20000};
  const Index capacity = n + slack[random() % 4];
  return random() % 2 == 0 ? count_on_device<int>(n, capacity) : count_on_device<std::uint64_t>(n, capacity);
}

void Job::reset() const {
  for (const Array& array : arrays_) array.memory.write(array.before);
}

#if defined(CASK_SIMULATOR)
testing::AssertionResult Job::stays_within_its_outputs(const cask::Options& options) const {
  std::minstd_rand bits(of.seed + 1);
  const auto disturb = [&](const Array& array) {
    unsigned char* const items = array.memory.get() + array.start;
    const unsigned char* const given = array.before.data() + array.start;
    if (array.is_count) {
      std::uint64_t count = 0;
      std::memcpy(&count, given, array.item_bytes);
      if (bits() % 2 == 0) count = bits() % (count + 1) >> bits() % 8;
      std::memcpy(items, &count, array.item_bytes);
    } else if (bits() % 256 == 0) {  // the items are turned round, or half of them become one
      const std::size_t size = array.item_bytes, count = array.bytes / size, turn = bits() % count * size;
      std::rotate_copy(given, given + turn, given + array.bytes, items);
      for (std::size_t i = bits() % 2 == 0 ? count : count / 2; i < count; ++i)
        std::memcpy(items + i * size, given + turn, size);
    }
  };
  simulator::between_threads() = [&] {
    if (bits() % 16 != 0) return;
    for (const Array& array : arrays_) {
      if (!array.is_output) disturb(array);
    }
  };
  const cudaError_t status = run(options);
  must(cudaDeviceSynchronize());
  simulator::between_threads() = nullptr;
  if (status != cudaSuccess) return testing::AssertionFailure() << cask::LastError();

  for (const Array& array : arrays_) {
    Bytes found = array.memory.read();
    const std::size_t first = array.start - array.room;
    std::copy_n(array.before.data() + first, array.bytes + 2 * array.room, found.data() + first);
    if (found != array.before) return testing::AssertionFailure() << "a guard is overwritten (" << of.text() << ")";
  }
  return testing::AssertionSuccess();
}
#endif

void Job::each_array(const std::function<void(unsigned char*, const Bytes&)>& visit) const {
  for (const Array& array : arrays_) {
    Bytes tables = array.before;
    tables.insert(tables.end(), array.after.begin(), array.after.end());
    tables.resize(3 * array.before.size(), 0xff);
    for (const Index index : array.unspecified)
      std::fill_n(tables.data() + 2 * array.before.size() + array.start + index * array.item_bytes, array.item_bytes,
                  0);
    visit(array.memory.get(), tables);
  }
}

testing::AssertionResult Job::is_right() const { return holds(&Array::after); }
testing::AssertionResult Job::is_untouched() const { return holds(&Array::before); }

testing::AssertionResult Job::holds(Bytes Array::* wanted) const {
  int number = 0;
  for (const Array& array : arrays_) {
    const Bytes& expected = array.*wanted;
    Bytes found = array.memory.read();
    for (const Index index : array.unspecified) {
      const std::size_t at = array.start + index * array.item_bytes;
      std::copy_n(expected.data() + at, array.item_bytes, found.data() + at);
    }
    if (found != expected) {
      const Index at = std::mismatch(found.begin(), found.end(), expected.begin()).first - found.begin();
      return testing::AssertionFailure() << "array " << number << " differs first at item "
                                         << (at - static_cast<Index>(array.start)) /
                                                static_cast<Index>(array.item_bytes)
                                         << ": a byte is " << int{found[at]} << ", not " << int{expected[at]} << " ("
                                         << of.text() << ")";
    }
    ++number;
  }
  return testing::AssertionSuccess();
}

std::vector<Index> random_lengths(std::mt19937_64& random, Index n, int shape) {
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  const auto next = [&]() -> Index {
    switch (shape) {
      case 0: return below(33);
      case 1: return 1;
      case 2: return below(257);
      case 3: return static_cast<Index>(std::pow(1 - std::generate_canonical<double, 53>(random), -1 / 0.7));
      case 4: return n;
      case 5: return below(n / 2 + 2);
      case 6: return below(3) == 0 ? below(5000) : below(9);
      default: return below(20) == 0 ? below(n / 4 + 2) : 0;
    }
  };
  std::vector<Index> lengths;
  for (Index left = n; left > 0; left -= lengths.back()) {
    if (shape == 7 && below(60) == 0) lengths.insert(lengths.end(), below(n + 1), 0);
    lengths.push_back(std::min(next(), left));
  }
  if (shape != 1 && shape != 4) lengths.insert(lengths.end(), below(3), 0);
  return lengths;
}

}  // namespace test
