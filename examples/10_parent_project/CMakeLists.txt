# SPDX-License-Identifier: BSD-3-Clause

# A whole project that uses an installed Tercet if there is one, and otherwise builds it from git:
#   cmake -B build -DCMAKE_PREFIX_PATH=<prefix>     or     cmake -B build -DTERCET_URL=<repository>
set(TERCET_TAG main CACHE STRING "The branch, tag or commit of Tercet")

cmake_minimum_required(VERSION 3.25)
project(MyCode LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Tercet GIT_REPOSITORY "${TERCET_URL}" GIT_TAG "${TERCET_TAG}"
                     FIND_PACKAGE_ARGS 0.2 COMPONENTS md_sched)
FetchContent_MakeAvailable(Tercet)

add_executable(my_code main.cpp)
target_link_libraries(my_code PRIVATE Tercet::md_sched)
