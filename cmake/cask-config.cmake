include("${CMAKE_CURRENT_LIST_DIR}/cask-targets.cmake")
