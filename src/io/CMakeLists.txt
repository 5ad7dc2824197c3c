# SPDX-License-Identifier: BSD-3-Clause

# The parsers and writers need no Kokkos, so they are a library of their own that a GPU's compiler
# never sees. An installed one is shared, so that its users need not find libzip, pugixml and zlib.
if(TERCET_INSTALL)
  add_library(tercet_formats SHARED)
else()
  add_library(tercet_formats STATIC)
endif()
target_include_directories(tercet_formats PRIVATE ..
                           PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>")
target_compile_features(tercet_formats PUBLIC cxx_std_20)
target_link_libraries(tercet_formats PRIVATE libzip::zip pugixml::pugixml ZLIB::ZLIB)
set_target_properties(tercet_formats PROPERTIES SOVERSION ${PROJECT_VERSION})
tercet_publish(formats)
if(tercet_gpu STREQUAL "HIP")
  target_compile_options(tercet_formats PRIVATE -xc++)
endif()
target_sources(
  tercet_formats
  PRIVATE chemistry/grid_task.cpp
          common/file.cpp
          common/output_file.cpp
          common/text_reader.cpp
          common/xml.cpp
          numpy/array.cpp
          numpy/npy.cpp
          numpy/npz.cpp
          structure/gro.cpp
          structure/pdb.cpp
          structure/structure.cpp
          structure/xyz.cpp)
tercet_add_unit(
  formats molden
  chemistry/molden.cpp
  chemistry/molden_atoms.cpp
  chemistry/molden_conventions.cpp
  chemistry/molden_occupations.cpp
  chemistry/molden_orbitals.cpp
  chemistry/molden_sections.cpp)
tercet_add_unit(
  formats lattice
  common/input_file.cpp
  lattice/checksum.cpp
  lattice/formats/lime.cpp
  lattice/formats/milc.cpp
  lattice/formats/nersc.cpp
  lattice/formats/npy.cpp
  lattice/formats/openqcd.cpp
  lattice/formats/scidac.cpp
  lattice/formats/scidac_writer.cpp
  lattice/links.cpp
  lattice/metadata.cpp
  lattice/reader.cpp
  lattice/sites.cpp
  lattice/solutions.cpp
  lattice/writer.cpp)

# From the formats to the modules' types.
tercet_add_library(io)
tercet_add_unit(io chemistry chemistry/cube.cpp chemistry/orthonormality.cpp chemistry/wavefunction.cpp)
tercet_add_unit(io fields lattice/read_fields.cpp lattice/write_fields.cpp structure/atoms.cpp)
target_include_directories(tercet_io PRIVATE ..)
target_link_libraries(tercet_io PUBLIC tercet_formats Tercet::tercet)
tercet_link_kokkos_kernels(tercet_io)
