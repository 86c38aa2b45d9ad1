find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Neither DLPack's header nor XLA's has a package of its own. Their makers ship them in these, of which nothing else is used.
function(find_in_package variable package header)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('${package}').origin)"
                  OUTPUT_VARIABLE origin OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  cmake_path(GET origin PARENT_PATH folder)
  find_path(${variable} ${header} HINTS ${folder}/include REQUIRED DOC "The folder that holds ${header}")
endfunction()
find_in_package(CASK_DLPACK_INCLUDE tvm_ffi dlpack/dlpack.h)
find_in_package(CASK_XLA_INCLUDE jaxlib xla/ffi/api/ffi.h)

# The kernels have a target of their own, since nanobind gives a module options that only a host compiler knows.
add_library(cask_python_kernels STATIC)
cask_add_sources(cask_python_kernels fill.cu own_calls.cu)
if(CASK_SANITIZERS)
  set_source_files_properties(own_calls.cu PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
set_target_properties(cask_python_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON CUDA_VISIBILITY_PRESET hidden
                                                  CXX_VISIBILITY_PRESET hidden)
target_compile_options(cask_python_kernels PRIVATE ${cask_warnings})
target_link_libraries(cask_python_kernels PRIVATE cask::compiled)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS STABLE_ABI array.cpp binding.cpp call.cpp device.cpp module.cpp
                    unwritten.cpp work.cpp xla.cpp)
target_include_directories(_core SYSTEM PRIVATE ${CASK_DLPACK_INCLUDE} ${CASK_XLA_INCLUDE})
target_compile_options(_core PRIVATE ${cask_warnings})
target_link_libraries(_core PRIVATE cask_python_kernels cask::compiled)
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

  # The interpreter is not built with the sanitizer, so that has to be loaded first; and it frees little at its exit.
  set(preload)
  if(CASK_SANITIZERS MATCHES "address")
    foreach(library asan stdc++)
      execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${library}.so OUTPUT_VARIABLE path
                      OUTPUT_STRIP_TRAILING_WHITESPACE)
      string(APPEND libraries " ${path}")
    endforeach()
    set(preload "LD_PRELOAD=${libraries}" ASAN_OPTIONS=detect_leaks=0)
  endif()
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${PROJECT_SOURCE_DIR}/tests/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT "${preload}"
                       ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR})

  # The stub is kept with the sources, so that type checkers need no build. A test fails when it is out of date.
  add_custom_target(python_stub COMMAND ${CMAKE_COMMAND} -E env ${preload} ${Python_EXECUTABLE} -B -m nanobind.stubgen
                    -i . -m cask._core -o ${CMAKE_CURRENT_SOURCE_DIR}/cask/_core.pyi DEPENDS _core VERBATIM)
endif()
