// Several copies of cask in one process, and their end.
#include <dlfcn.h>

#include <optional>

#include "support/device.hpp"

namespace test {
namespace {

class Plugin {
 public:
  explicit Plugin(const char* name) : library_(dlopen(name, RTLD_NOW | RTLD_GLOBAL), dlclose) {
    if (!library_) throw std::runtime_error(dlerror());
  }

  cudaError_t sum(const DeviceArray<int>& in, int* out, cudaStream_t stream) const {
    using Sum = cudaError_t (*)(const int*, int*, int, cudaStream_t);
    return reinterpret_cast<Sum>(dlsym(library_.get(), "plugin_sum"))(in.get(), out, static_cast<int>(in.size()),
                                                                      stream);
  }

 private:
  std::unique_ptr<void, int (*)(void*)> library_;
};

constexpr int n = 1000003;

TEST(Plugins, CopiesBuiltForDifferentArchitecturesTakeTurnsOnAStream) {
  const Plugin native("libplugin_native.so"), older("libplugin_older.so");
  const DeviceArray<int> ones(std::vector<int>(n, 1)), totals(20);
  const Stream stream;
  for (int i = 0; i < 20; ++i) ASSERT_OK((i % 2 == 0 ? native : older).sum(ones, totals.get() + i, stream));
  stream.wait();
  EXPECT_EQ(totals.read(), std::vector<int>(20, n));
}

TEST(Plugins, PerThreadDefaultStreamsShareNoScratch) {
  const Plugin per_thread("libplugin_older.so");
  on_threads(8, [&](int thread) {
    const DeviceArray<int> items(std::vector<int>(n, thread)), totals(200);
    for (int i = 0; i < 200; ++i) ASSERT_OK(per_thread.sum(items, totals.get() + i, nullptr));
    EXPECT_EQ(totals.read(), std::vector<int>(200, n * thread));
  });
}

TEST(Plugins, AGraphOutlivesTheLibraryThatWasCapturedInIt) {
  const DeviceArray<int> ones(std::vector<int>(n, 1)), total(1);
  const Stream stream;
  std::optional<Graph> graph;
  {
    const Plugin plugin("libplugin_native.so");
    graph.emplace(stream, [&] { EXPECT_OK(plugin.sum(ones, total.get(), stream)); });
  }
  graph->launch(stream);
  stream.wait();
  graph.reset();
  EXPECT_EQ(total.at(0), n);
  EXPECT_OK(cask::TrimPool());
}

}  // namespace
}  // namespace test
