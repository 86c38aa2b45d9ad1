find_package(Boost REQUIRED COMPONENTS context CONFIG)

add_library(cask_simulator STATIC devices.cpp graphs.cpp memory.cpp scheduler.cpp streams.cpp)
target_include_directories(cask_simulator PUBLIC include)
target_link_libraries(cask_simulator PUBLIC Boost::context Threads::Threads)
target_compile_options(cask_simulator PUBLIC -fno-strict-aliasing PRIVATE -O2 -Wall -Wextra -Werror)

if(CASK_SANITIZERS)
  target_compile_options(cask_simulator PUBLIC -fsanitize=${CASK_SANITIZERS} -fno-sanitize-recover=all)
  target_link_options(cask_simulator PUBLIC -fsanitize=${CASK_SANITIZERS})
endif()
