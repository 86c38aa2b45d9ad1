function(must_not_compile case message)
  add_test(NAME must_not_compile.${case}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -D${case} -I${PROJECT_SOURCE_DIR}/include
                   -I${PROJECT_SOURCE_DIR}/tests/simulator/include -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/cases.cu)
  set_tests_properties(must_not_compile.${case} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*cask: [^\n]*${message}"
                                                           FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()

must_not_compile(CONST_OUTPUT "non-const device memory")
must_not_compile(NO_ITERATOR "a device pointer or a random-access iterator")
must_not_compile(NOT_PLAIN "trivially copyable")
must_not_compile(NO_PLUS "a sum needs numbers")
must_not_compile(FLOAT_COUNT "a count must be an integer")
must_not_compile(FLOAT_INDEX "an integer type")
must_not_compile(FLOAT_OFFSETS "offsets must be")
must_not_compile(FUNCTION_POINTER "not a function pointer")
must_not_compile(STRUCT_KEYS "to sort any other type, use MergeSort")
must_not_compile(FLOAT_BINS "Histogram takes floats")
must_not_compile(CUBS_BIT_RANGE "ascending.bits")
must_not_compile(CUBS_TWO_OFFSETS "cask::Ranges")
must_not_compile(CUBS_TWO_OFFSETS_FIRST "cask::Ranges")
must_not_compile(COMPILED_STRUCT "pointers to built-in numbers")
must_not_compile(COMPILED_OTHER_TYPE "must have its input's type")
must_not_compile(COMPILED_INTEGERS_TO_FLOAT "floats to floats")
