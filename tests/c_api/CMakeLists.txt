# SPDX-License-Identifier: BSD-3-Clause

tercet_add_test(c_api SOURCES c_api_test.cpp md_sched_test.cpp
                LIBRARIES Tercet::c Tercet::lattice Tercet::md_sched)
target_compile_options(test_c_api PRIVATE -O1)

add_executable(test_c_life life_test.c)
target_link_libraries(test_c_life PRIVATE Tercet::c)
tercet_set_warnings(test_c_life)
add_test(NAME "c_api: a program ends Kokkos" COMMAND test_c_life finalize)
add_test(NAME "c_api: a program exits with a handle alive" COMMAND test_c_life)

add_subdirectory(drop_in)

# The grid functions come from the drop-in, which is linked first.
add_executable(test_both_libraries drop_in/drop_in_test.cpp early_field.cpp)
target_link_libraries(test_both_libraries PRIVATE Tercet::cp2k Tercet::c)
tercet_set_host_build_options(test_both_libraries)
add_test(NAME "c_api: it shares a process with the drop-in" COMMAND test_both_libraries)
