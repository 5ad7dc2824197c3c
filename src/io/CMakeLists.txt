# File formats, included as "io/x.hpp". Of core they use only the headers that need no Kokkos.
add_library(
  tercet_io STATIC
  array.cpp
  chart.cpp
  cube.cpp
  file.cpp
  grid_task.cpp
  gro.cpp
  npy.cpp
  npz.cpp
  output_file.cpp
  pdb.cpp
  png.cpp
  slice.cpp
  structure.cpp
  text_reader.cpp
  xml.cpp
  xyz.cpp)
target_include_directories(tercet_io PUBLIC .. "${PROJECT_SOURCE_DIR}/core/include")
target_link_libraries(tercet_io PRIVATE libzip::zip pugixml::pugixml ZLIB::ZLIB)
tercet_set_host_build_options(tercet_io)

# One unit for each family of files, since they share their headers.
set(molden_sources molden.cpp molden_atoms.cpp molden_conventions.cpp molden_occupations.cpp
    molden_orbitals.cpp molden_sections.cpp)
set(lattice_sources binary_file.cpp lattice_checksum.cpp lattice_file.cpp lattice_lime.cpp
    lattice_lime_writer.cpp lattice_links.cpp lattice_metadata.cpp lattice_milc.cpp
    lattice_nersc.cpp lattice_npy.cpp lattice_openqcd.cpp lattice_sites.cpp lattice_solutions.cpp
    lattice_writer.cpp lime.cpp)
target_sources(tercet_io PRIVATE ${lattice_sources} ${molden_sources})
set_source_files_properties(${molden_sources} PROPERTIES UNITY_GROUP molden)
set_source_files_properties(${lattice_sources} PROPERTIES UNITY_GROUP lattice)
set_target_properties(tercet_io PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
