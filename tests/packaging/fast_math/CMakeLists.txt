# SPDX-License-Identifier: BSD-3-Clause

# A parent project that asks for fast math in each of the usual ways, and uses all three modules.
cmake_minimum_required(VERSION 3.25)
project(TercetFastMathParent LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_FLAGS_RELEASE -Ofast)
string(APPEND CMAKE_CXX_FLAGS " -march=native -ffast-math")
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Ofast> -ffinite-math-only)

add_subdirectory(../../.. tercet)

add_executable(parent ../../fast_math/main.cpp)
target_link_libraries(parent PRIVATE Tercet::tercet)

enable_testing()
add_test(NAME "the answers are right" COMMAND parent)
