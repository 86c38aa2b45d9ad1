find_package(Boost REQUIRED COMPONENTS context CONFIG)

add_library(cask_simulator STATIC devices.cpp graphs.cpp memory.cpp nccl.cpp scheduler.cpp streams.cpp)
set_target_properties(cask_simulator PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cask_simulator PUBLIC include)
target_link_libraries(cask_simulator PUBLIC Boost::context Threads::Threads)
target_compile_options(cask_simulator PUBLIC -fno-strict-aliasing PRIVATE -O2 -Wall -Wextra -Werror)
# GCC otherwise spends an eighth of its time collecting garbage.
target_compile_options(cask_simulator INTERFACE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1500000>)

# Sanitizers check the code that runs on the simulator. They would make the simulator itself several times slower.
if(CASK_SANITIZERS)
  if(CASK_SANITIZERS STREQUAL "thread")
    target_compile_definitions(cask_simulator PRIVATE UNDER_TSAN)
  endif()
  target_compile_options(cask_simulator INTERFACE -fsanitize=${CASK_SANITIZERS} -fno-sanitize-recover=all)
  # These are a quarter of the time to compile, and find little that AddressSanitizer does not find without them.
  target_compile_options(cask_simulator INTERFACE -fno-sanitize=null,pointer-overflow,object-size,vptr
                                                  -fno-sanitize-address-use-after-scope)
  target_link_options(cask_simulator PUBLIC -fsanitize=${CASK_SANITIZERS})
endif()
