# Linking Kokkos privately keeps the shell, with CLI11 and JSON, away from the GPU compiler.
add_library(tercet_machine STATIC job.cpp machine.cpp)
target_include_directories(tercet_machine PUBLIC .. "${PROJECT_SOURCE_DIR}/core/include")
target_link_libraries(tercet_machine PRIVATE Tercet::core)
if(tercet_has_mpi)
  target_link_libraries(tercet_machine PRIVATE Tercet::mpi)
  target_compile_definitions(tercet_machine PRIVATE TERCET_HAS_MPI)
endif()
set_target_properties(tercet_machine PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
tercet_set_build_options(tercet_machine)

add_library(tercet_shell STATIC builtins.cpp inputs.cpp outputs.cpp print.cpp shell.cpp)
target_link_libraries(tercet_shell PUBLIC tercet_io tercet_machine
                      PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
tercet_set_host_build_options(tercet_shell)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(tercet_shell PRIVATE -O0)

set(grid_sources grid.cpp grid_bench.cpp grid_case.cpp grid_peer.cpp grid_replay.cpp grid_water.cpp)
list(APPEND grid_sources grid_density.cpp grid_density_box.cpp grid_density_conventions.cpp
     grid_density_orbitals.cpp grid_density_sample.cpp)
set(lattice_sources lattice.cpp lattice_bench.cpp lattice_contract.cpp lattice_correlators.cpp
    lattice_demo.cpp lattice_files.cpp lattice_hadrons.cpp lattice_masses.cpp lattice_parameters.cpp
    lattice_solver_bench.cpp lattice_spectrum.cpp lattice_spectrum_options.cpp)
set(md_sources md.cpp md_bench.cpp md_demo.cpp md_forces.cpp md_order.cpp md_schedule.cpp
    md_split.cpp md_timeline.cpp)
add_executable(tercet_program main.cpp ${grid_sources} ${lattice_sources} ${md_sources})
target_link_libraries(tercet_program PRIVATE tercet_shell tercet_cp2k_adapter Tercet::tercet
                                             Kokkos::kokkoskernels ${CMAKE_DL_LIBS})
# One unit a module, since each file that includes Kokkos is slow to start.
set_source_files_properties(${grid_sources} PROPERTIES UNITY_GROUP grid)
set_source_files_properties(${lattice_sources} PROPERTIES UNITY_GROUP lattice)
set_source_files_properties(${md_sources} PROPERTIES UNITY_GROUP md)
set_target_properties(tercet_program PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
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
