# A user's project with no CUDA compiler.
cmake_minimum_required(VERSION 3.24)
project(user LANGUAGES CXX)

find_package(cask 0.1 REQUIRED)
add_executable(user user.cpp)
target_link_libraries(user PRIVATE cask::compiled)
target_link_options(user PRIVATE LINKER:-Map=user.map)
