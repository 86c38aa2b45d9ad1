cmake_minimum_required(VERSION 3.24)

file(STRINGS include/cask/version.hpp version_lines REGEX "^#define CASK_VERSION_")
list(TRANSFORM version_lines REPLACE ".* " "")
list(JOIN version_lines "." cask_version)
project(cask VERSION ${cask_version} DESCRIPTION "GPU primitives in one call" LANGUAGES CXX)

option(CASK_BUILD_TESTS "Build the tests" OFF)
option(CASK_BUILD_EXAMPLES "Build the examples" OFF)
option(CASK_BUILD_BENCHMARK "Build the benchmark" OFF)
option(CASK_SIMULATOR "Build tests and examples for the CPU simulator, not for a GPU" OFF)
option(CASK_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)

add_library(cask INTERFACE)
add_library(cask::cask ALIAS cask)
target_include_directories(cask INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(cask INTERFACE cxx_std_17 cuda_std_17)
target_link_libraries(cask INTERFACE ${CMAKE_DL_LIBS})

if(CASK_INSTALL)
  include(cmake/install.cmake)
endif()

if(CASK_BUILD_TESTS OR CASK_BUILD_EXAMPLES OR CASK_BUILD_BENCHMARK)
  include(cmake/development.cmake)
  enable_testing()
endif()
if(CASK_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(CASK_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CASK_BUILD_BENCHMARK)
  add_subdirectory(bench)
endif()
