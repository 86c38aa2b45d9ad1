# On the simulator, sorts of whole arrays would take three quarters of the contract's time. There calls_test.cpp checks
# their results, and RadixSortPairs stands for them in the other promises, as Kth does for the quantiles.
if(CASK_SIMULATOR)
  set(too_slow ":*Contract.Matches*/RadixSortPairs_*")
  foreach(call RadixSort ArgSort CountingSort Distinct Quantiles SegmentQuantiles)
    string(APPEND too_slow ":*Contract.*/${call}_*")
  endforeach()
endif()

cask_add_tests(compiled_tests 2 calls_test.cpp both_forms_test.cu contract_jobs.cpp ../calls/contract_test.cpp
               ../schemas/jobs_test.cpp ../support/job.cpp)
target_compile_definitions(compiled_tests PRIVATE CASK_COMPILED_JOBS)
target_link_libraries(compiled_tests PRIVATE cask::compiled)

# Sanitizers would check little here but the tests' own reference code, at several times its cost to compile.
if(CASK_SANITIZERS)
  set_source_files_properties(calls_test.cpp contract_jobs.cpp ../calls/contract_test.cpp ../support/job.cpp PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=all)
endif()
