add_library(cask_compiled STATIC)
add_library(cask::compiled ALIAS cask_compiled)
set_target_properties(cask_compiled PROPERTIES EXPORT_NAME compiled POSITION_INDEPENDENT_CODE ON)
target_include_directories(cask_compiled PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                                         PRIVATE .)
target_compile_features(cask_compiled PUBLIC cxx_std_17)
target_compile_options(cask_compiled PRIVATE ${cask_warnings} $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
target_link_libraries(cask_compiled PUBLIC ${cask_runtime} ${CMAKE_DL_LIBS})

# Sanitizers triple the time to compile a part. So they check only each source's first, which the contract's jobs run;
# the others are the same code for other types. The sort is most of scatter_rows.cu, and is checked elsewhere.
function(add_object file number)
  cask_add_sources(cask_compiled ${file})
  if(CASK_SANITIZERS AND number EQUAL 0 AND NOT file STREQUAL "scatter_rows.cu")
    set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS -Og)
  elseif(CASK_SANITIZERS)
    set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  endif()
endfunction()

# A source is compiled once for each part that its "// Parts:" lines list, or else once. parts.cuh has the rules.
function(add_parts source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} parts REGEX "^// Parts: ")
  if(NOT parts)
    add_object(${source} 0)
  endif()
  string(REPLACE "// Parts: " "" parts "${parts}")
  string(REPLACE " | " ";" parts "${parts}")
  cmake_path(GET source STEM stem)
  set(number 0)
  foreach(part IN LISTS parts)
    string(MAKE_C_IDENTIFIER "${stem}_${part}" name)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    file(CONFIGURE OUTPUT ${file}
         CONTENT "#define CASK_PART ${part}\n#define CASK_PART_NUMBER ${number}\n#include \"${source}\"\n")
    add_object(${file} ${number})
    math(EXPR number "${number} + 1")
  endforeach()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cu)
foreach(source IN LISTS sources)
  add_parts(${source})
endforeach()
