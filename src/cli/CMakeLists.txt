# SPDX-License-Identifier: BSD-3-Clause

# Linking Kokkos privately keeps the shell, with CLI11 and JSON, away from the GPU compiler.
add_library(tercet_machine STATIC bench/machine.cpp shell/job.cpp)
target_include_directories(tercet_machine PUBLIC .. "${PROJECT_SOURCE_DIR}/core/include"
                                                 "${PROJECT_BINARY_DIR}/core/include")
target_link_libraries(tercet_machine PRIVATE Tercet::core)
if(tercet_has_mpi)
  target_link_libraries(tercet_machine PRIVATE Tercet::mpi)
endif()
set_target_properties(tercet_machine PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
tercet_set_build_options(tercet_machine)

add_library(tercet_shell STATIC shell/builtins.cpp shell/inputs.cpp shell/module.cpp shell/outputs.cpp
                                shell/print.cpp shell/shell.cpp plot/chart.cpp)
target_link_libraries(tercet_shell PUBLIC tercet_formats tercet_machine
                      PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
tercet_set_host_build_options(tercet_shell)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(tercet_shell PRIVATE -O0)

add_executable(tercet_program main.cpp)
tercet_add_unit(program grid bench/grid.cpp bench/grid_peer.cpp bench/grid_water.cpp grid/commands.cpp
                grid/density.cpp grid/recorded_case.cpp grid/replay.cpp plot/png.cpp plot/slice.cpp)
tercet_add_unit(
  program lattice
  bench/lattice.cpp
  bench/lattice_solver.cpp
  lattice/commands.cpp
  lattice/contract.cpp
  lattice/correlators.cpp
  lattice/demo.cpp
  lattice/files.cpp
  lattice/parameters.cpp)
tercet_add_unit(
  program hadrons
  lattice/averages.cpp
  lattice/campaign.cpp
  lattice/configuration.cpp
  lattice/currents.cpp
  lattice/hadrons.cpp
  lattice/masses.cpp
  lattice/saved_result.cpp
  lattice/series.cpp
  lattice/single_run.cpp
  lattice/spectrum.cpp
  lattice/spectrum_options.cpp)
tercet_add_unit(program md bench/md.cpp md/commands.cpp md/demo.cpp md/force_system.cpp md/forces.cpp
                md/neighbours.cpp md/order.cpp md/schedule.cpp md/timeline.cpp)
# A benchmark times one of the lattice module's private calls.
target_include_directories(tercet_program PRIVATE "${PROJECT_SOURCE_DIR}/lattice/src")
target_link_libraries(tercet_program PRIVATE tercet_shell tercet_cp2k_adapter Tercet::io ZLIB::ZLIB
                                             ${CMAKE_DL_LIBS})
set_target_properties(tercet_program PROPERTIES OUTPUT_NAME tercet RUNTIME_OUTPUT_DIRECTORY
                                                "${PROJECT_BINARY_DIR}")
tercet_set_build_options(tercet_program)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  # These releases take the copy of a std::variant in a report for a read of unwritten memory.
  target_compile_options(tercet_program PRIVATE -Wno-maybe-uninitialized)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(demo COMMAND tercet_program demo USES_TERMINAL)
endif()
