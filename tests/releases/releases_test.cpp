// Two releases of cask in one process, each in a shared library whose symbols the other can see.
#include <dlfcn.h>

#include "plugin.hpp"
#include "support/device.hpp"

namespace test {
namespace {

const ReleasePlugin& load(const char* path) {
  void* const library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return *static_cast<const ReleasePlugin*>(dlsym(library, "release_plugin"));
}

class Releases : public testing::Test {
 protected:
  static constexpr int n = 40000;

  const ReleasePlugin &older = load(OLDER_PLUGIN), &present = load(PRESENT_PLUGIN);
  const DeviceArray<int> ones = DeviceArray<int>(std::vector<int>(n, 1)), sums = DeviceArray<int>(n);
  const Stream stream;
};

TEST_F(Releases, TakeTurnsOnAStream) {
  EXPECT_LT(older.minor_version, present.minor_version);
  for (int turn = 0; turn < 6; ++turn) {
    const ReleasePlugin &first = turn % 2 == 0 ? older : present, &second = turn % 2 == 0 ? present : older;
    ASSERT_EQ(first.scan(ones.get(), sums.get(), n - turn, stream), cudaSuccess) << first.last_error();
    EXPECT_EQ(second.sum(sums.get(), n - turn, stream), (n - turn) * (n - turn + 1L) / 2);
  }
}

TEST_F(Releases, KeepTheirOwnPoolsAndErrors) {
  for (const ReleasePlugin* plugin : {&older, &present}) EXPECT_EQ(plugin->sum(ones.get(), n, stream), n);
  stream.wait();
  ASSERT_EQ(older.trim(), cudaSuccess);
  EXPECT_EQ(older.reserved_bytes(), 0U);
  EXPECT_GT(present.reserved_bytes(), 0U);

  EXPECT_EQ(older.sum(ones.get(), -1, stream), -1);
  EXPECT_EQ(present.sum(ones.get(), -2, stream), -1);
  EXPECT_NE(std::string(older.last_error()).find("n is -1"), std::string::npos);
  EXPECT_NE(std::string(present.last_error()).find("n is -2"), std::string::npos);
}

}  // namespace
}  // namespace test
