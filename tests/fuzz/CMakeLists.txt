# SPDX-License-Identifier: BSD-3-Clause

add_library(tercet_parsers STATIC parsers.cpp seeds.cpp)
target_link_libraries(tercet_parsers PUBLIC tercet_test_support)
tercet_set_host_build_options(tercet_parsers)

tercet_add_test(parsers SOURCES parser_test.cpp LIBRARIES tercet_parsers)

# These need Clang, and the flags of the preset `fuzz`.
add_custom_target(fuzzers)
foreach(parser IN ITEMS gro lime milc molden nersc npy npz openqcd pdb task xyz)
  add_executable(fuzz_${parser} EXCLUDE_FROM_ALL fuzzer.cpp)
  target_compile_definitions(fuzz_${parser} PRIVATE TERCET_PARSER="${parser}")
  target_link_libraries(fuzz_${parser} PRIVATE tercet_parsers)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  tercet_set_host_build_options(fuzz_${parser})
  add_dependencies(fuzzers fuzz_${parser})
endforeach()
