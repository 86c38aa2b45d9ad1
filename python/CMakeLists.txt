find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS array.cpp call.cpp module.cpp)
target_compile_options(_core PRIVATE ${cask_warnings})
target_link_libraries(_core PRIVATE cask::compiled)
if(CASK_SIMULATOR)
  target_sources(_core PRIVATE ${PROJECT_SOURCE_DIR}/tests/python/simulated_memory.cpp)
endif()
install(TARGETS _core LIBRARY DESTINATION cask COMPONENT python EXCLUDE_FROM_ALL)

if(CASK_BUILD_TESTS)
  # Beside the module, the sources make the package importable from the build directory.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/cask)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cask cask/*.py)
  foreach(source IN LISTS sources)
    configure_file(cask/${source} ${package}/${source} COPYONLY)
  endforeach()
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${PROJECT_SOURCE_DIR}/tests/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR})
endif()
