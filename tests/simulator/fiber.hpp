// A stack that runs one job after another, and can step aside in the middle of one.
//
// AddressSanitizer is not told of the changes of stack, which would take a quarter of the tests' time. It needs that
// only to unwind, and a kernel throws nothing.
#pragma once

#include <sys/mman.h>

#include <boost/context/fiber.hpp>
#include <functional>

namespace simulator {

class Fiber {
 public:
  Fiber() {
    boost::context::stack_context stack;
    static std::size_t made = 0;
    stack.size = stack_bytes - made++ % 61 * 320;  // so that the stacks' tops do not compete for a few lines of cache
    stack.sp = bottom_ + stack.size;
    inside_ =
        boost::context::fiber(std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack), Unowned{},
                              [this](boost::context::fiber&& outside) { return serve(std::move(outside)); });
  }

  void assign(const std::function<void()>* job) { job_ = job; }
  [[nodiscard]] bool finished() const { return job_ == nullptr; }

  /// Runs the job until it ends or calls step_aside().
  void resume() { inside_ = std::move(inside_).resume(); }
  void step_aside() { outside_ = std::move(outside_).resume(); }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{256} << 10;

  struct Unowned {
    void deallocate(boost::context::stack_context&) const {}
  };

  [[noreturn]] boost::context::fiber serve(boost::context::fiber&& outside) {
    outside_ = std::move(outside);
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
  const std::function<void()>* job_ = nullptr;
};

}  // namespace simulator
