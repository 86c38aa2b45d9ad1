find_package(GTest REQUIRED)

# These take or watch all of the device's memory, or need the whole GPU.
set(suites_that_run_alone "ShortOfMemory.*:*Contexts.*:*DyingStreams.*:Resident.*:*ResidentWarps.*")

function(cask_add_tests name shards)
  cask_add_program(${name} ${PROJECT_SOURCE_DIR}/tests/support/main.cpp ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE GTest::gtest)
  foreach(shard RANGE 1 ${shards})
    math(EXPR index "${shard} - 1")
    add_test(NAME ${name}.${shard} COMMAND ${name} --gtest_brief=1
             --gtest_filter=-Soak.*:${suites_that_run_alone}${too_slow})
    set_tests_properties(${name}.${shard} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}")
  endforeach()
endfunction()

function(cask_add_serial_tests name)
  add_test(NAME ${name}.alone COMMAND ${name} --gtest_brief=1 --gtest_filter=${suites_that_run_alone})
  add_test(NAME soak COMMAND ${name} --gtest_filter=Soak.*)
  set_tests_properties(${name}.alone soak PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 RUN_SERIAL ON)
endfunction()

if(CASK_SANITIZERS STREQUAL "thread")
  cask_add_tests(pool_tests 1 runtime/pool_test.cpp)
  return()
endif()

if(TARGET cask_compiled)
  add_subdirectory(compiled)
endif()

if(TARGET cask::nccl)
  add_subdirectory(nccl)
endif()

add_subdirectory(frozen)
add_subdirectory(releases)

file(GLOB shared_sources CONFIGURE_DEPENDS calls/*_test.c* runtime/*_test.c* schemas/*_test.cpp)
set_source_files_properties(schemas/sources_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            CASK_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
if(CASK_SIMULATOR)
  file(GLOB own_sources CONFIGURE_DEPENDS simulator/*_test.cu nested/*_test.cu)
  cask_add_tests(simulator_tests 8 support/job.cpp ${shared_sources} ${own_sources})
  cask_add_serial_tests(simulator_tests)
  # The calls' tests share many kernels, which a unity build compiles once. So the names in one namespace must differ.
  set_target_properties(simulator_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  file(GLOB call_tests calls/*_test.cu)
  set_source_files_properties(${call_tests} PROPERTIES UNITY_GROUP others)
  list(FILTER call_tests INCLUDE REGEX "/[a-z_]*(sort|selection|discard|mistakes|group)[a-z_]*\\.cu$")
  set_source_files_properties(${call_tests} PROPERTIES UNITY_GROUP sorts)
  add_subdirectory(must_not_compile)
  add_test(NAME hostile_names COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/builds/hostile_names.py ${CMAKE_CXX_COMPILER})
else()
  file(GLOB own_sources CONFIGURE_DEPENDS gpu/*_test.cu)
  cask_add_tests(gpu_tests 2 support/job.cpp gpu/second_file.cu ${shared_sources} ${own_sources})
  cask_add_serial_tests(gpu_tests)
  set_target_properties(gpu_tests PROPERTIES BUILD_RPATH "$ORIGIN")

  add_library(older_code OBJECT gpu/older_code.cu)
  target_include_directories(older_code PRIVATE .)
  target_link_libraries(older_code PRIVATE cask_development)
  set_target_properties(older_code PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  target_link_libraries(gpu_tests PRIVATE older_code)

  cask_add_tests(nested_tests 1 support/job.cpp nested/calls_test.cu)
  cask_use_device_calls(nested_tests)

  foreach(plugin plugin_native plugin_older)
    add_library(${plugin} MODULE gpu/plugin.cu)
    target_link_libraries(${plugin} PRIVATE cask_development)
    add_dependencies(gpu_tests ${plugin})
  endforeach()
  set_target_properties(plugin_older PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  target_compile_options(plugin_older PRIVATE --default-stream=per-thread)
endif()
