# SPDX-License-Identifier: BSD-3-Clause

# This file's flags reach Tercet's headers. tests/packaging/fast_math also offers them to its libraries.
add_executable(test_fast_math main.cpp)
target_link_libraries(test_fast_math PRIVATE Tercet::tercet)
tercet_set_build_options(test_fast_math)
target_compile_options(test_fast_math PRIVATE -O3 -ffast-math)
target_link_options(test_fast_math PRIVATE -ffast-math)
if(tercet_gpu STREQUAL "CUDA" AND NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  target_compile_options(test_fast_math PRIVATE --use_fast_math)
endif()
add_test(NAME "fast math: a user's flags change no result" COMMAND test_fast_math)
