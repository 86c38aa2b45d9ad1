// A stack that runs one job after another, and can step aside in the middle of one.
#pragma once

#include <sys/mman.h>

#include <boost/context/fiber.hpp>
#include <functional>

#if defined(UNDER_ASAN)
#include <sanitizer/common_interface_defs.h>
#endif

namespace simulator {

class Fiber {
 public:
  Fiber() {
    boost::context::stack_context stack;
    stack.sp = bottom_ + stack_bytes;
    stack.size = stack_bytes;
    inside_ =
        boost::context::fiber(std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack), Unowned{},
                              [this](boost::context::fiber&& outside) { return serve(std::move(outside)); });
  }

  void assign(const std::function<void()>* job) { job_ = job; }
  [[nodiscard]] bool finished() const { return job_ == nullptr; }

  /// Runs the job until it ends or calls step_aside().
  void resume() {
    void* saved = leave(bottom_, stack_bytes);
    inside_ = std::move(inside_).resume();
    arrive(saved, nullptr, nullptr);
  }

  void step_aside() {
    void* saved = leave(outside_bottom_, outside_bytes_);
    outside_ = std::move(outside_).resume();
    arrive(saved, &outside_bottom_, &outside_bytes_);
  }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{256} << 10;

  struct Unowned {
    void deallocate(boost::context::stack_context&) const {}
  };

  // AddressSanitizer has to be told of each change of stack.
  static void* leave([[maybe_unused]] const void* bottom, [[maybe_unused]] std::size_t bytes) {
    void* saved = nullptr;
#if defined(UNDER_ASAN)
    __sanitizer_start_switch_fiber(&saved, bottom, bytes);
#endif
    return saved;
  }
  static void arrive([[maybe_unused]] void* saved, [[maybe_unused]] const void** bottom,
                     [[maybe_unused]] std::size_t* bytes) {
#if defined(UNDER_ASAN)
    __sanitizer_finish_switch_fiber(saved, bottom, bytes);
#endif
  }

  [[noreturn]] boost::context::fiber serve(boost::context::fiber&& outside) {
    outside_ = std::move(outside);
    arrive(nullptr, &outside_bottom_, &outside_bytes_);
    for (;;) {
      (*job_)();
      job_ = nullptr;
      step_aside();
    }
  }

  // Fibers are reused and never destroyed, and their stacks take memory only where they are touched.
  char* bottom_ = static_cast<char*>(
      mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  boost::context::fiber inside_, outside_;
  const void* outside_bottom_ = nullptr;
  std::size_t outside_bytes_ = 0;
  const std::function<void()>* job_ = nullptr;
};

}  // namespace simulator
