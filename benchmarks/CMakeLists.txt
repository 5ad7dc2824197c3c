# SPDX-License-Identifier: BSD-3-Clause

# Comparisons that decided a design, and a search for lists on which CP2K is faster.
# `tercet bench` times the kernels themselves.
add_executable(basis_contraction basis_contraction.cpp "${PROJECT_SOURCE_DIR}/src/cli/grid/recorded_case.cpp")
target_include_directories(basis_contraction PRIVATE "${PROJECT_SOURCE_DIR}/grid/src")
target_link_libraries(basis_contraction PRIVATE tercet_cp2k_adapter tercet_formats tercet_machine
                                                Kokkos::kokkoskernels)
set_target_properties(basis_contraction PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
tercet_set_build_options(basis_contraction)

add_executable(grid_sweep grid_sweep.cpp "${PROJECT_SOURCE_DIR}/src/cli/bench/grid_peer.cpp"
                          "${PROJECT_SOURCE_DIR}/src/cli/grid/recorded_case.cpp")
target_link_libraries(grid_sweep PRIVATE tercet_cp2k_adapter tercet_formats ${CMAKE_DL_LIBS})
set_target_properties(grid_sweep PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
tercet_set_build_options(grid_sweep)

add_executable(md_passes md_passes.cpp "${PROJECT_SOURCE_DIR}/src/cli/md/force_system.cpp")
target_link_libraries(md_passes PRIVATE Tercet::md_sched tercet_formats tercet_machine)
set_target_properties(md_passes PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
tercet_set_build_options(md_passes)

add_executable(python_calls python_calls.cpp)
target_link_libraries(python_calls PRIVATE Tercet::tercet)
tercet_set_build_options(python_calls)

foreach(name IN ITEMS kokkos_sort kokkos_teams)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE Tercet::core tercet_machine)
  tercet_set_build_options(${name})
endforeach()

add_custom_target(benchmarks DEPENDS basis_contraction grid_sweep kokkos_sort kokkos_teams md_passes
                                     python_calls)
