find_package(Boost REQUIRED COMPONENTS context CONFIG)

add_library(cask_simulator STATIC devices.cpp graphs.cpp memory.cpp scheduler.cpp streams.cpp)
set_target_properties(cask_simulator PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cask_simulator PUBLIC include)
target_link_libraries(cask_simulator PUBLIC Boost::context Threads::Threads)
target_compile_options(cask_simulator PUBLIC -fno-strict-aliasing PRIVATE -O2 -Wall -Wextra -Werror)

# Sanitizers check the code that runs on the simulator. They would make the simulator itself several times slower.
if(CASK_SANITIZERS)
  set(sanitizer ASAN)
  if(CASK_SANITIZERS STREQUAL "thread")
    set(sanitizer TSAN)
  endif()
  target_compile_definitions(cask_simulator PRIVATE UNDER_${sanitizer})
  target_compile_options(cask_simulator INTERFACE -fsanitize=${CASK_SANITIZERS} -fno-sanitize-recover=all)
  target_link_options(cask_simulator PUBLIC -fsanitize=${CASK_SANITIZERS})
endif()
