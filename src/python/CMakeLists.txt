# SPDX-License-Identifier: BSD-3-Clause

# The extension tercet._native. pip builds it through pyproject.toml, which also supplies nanobind.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# nvcc does not know the -Os that nanobind would add.
nanobind_add_module(tercet_python NOMINSIZE NB_SUPPRESS_WARNINGS)
tercet_add_unit(python shared native/array.cpp native/call.cpp native/grid/density.cpp native/grid/plan.cpp
                native/md/forces.cpp native/md/order.cpp native/md/pairs.cpp native/module.cpp)
tercet_add_unit(python lattice native/lattice/fields.cpp native/lattice/files.cpp native/lattice/hadrons.cpp
                native/lattice/solver.cpp)
target_include_directories(tercet_python PRIVATE native)
target_link_libraries(tercet_python PRIVATE Tercet::io)
tercet_set_build_options(tercet_python)
set_target_properties(tercet_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH "${tercet_origin}/lib"
                                               INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT APPLE)
  # Another extension in the process may have a Kokkos of its own.
  target_link_options(tercet_python PRIVATE "LINKER:--exclude-libs,ALL")
endif()

# Debian's packages end with the build folder, so the wheel takes their libraries and licences.
install(TARGETS tercet_python RUNTIME_DEPENDENCY_SET needed LIBRARY DESTINATION tercet COMPONENT python)
install(RUNTIME_DEPENDENCY_SET needed DESTINATION tercet/lib COMPONENT python
        PRE_INCLUDE_REGEXES "^lib(kokkos|pugixml|zip)" PRE_EXCLUDE_REGEXES .
        POST_INCLUDE_REGEXES "/debian/(Kokkos|libzip|pugixml)/" POST_EXCLUDE_REGEXES .)
foreach(package IN LISTS tercet_debian_packages)
  install(DIRECTORY "${TERCET_DEPENDENCY_DIR}/debian/${package}/usr/share/doc/" OPTIONAL
          DESTINATION tercet/lib/licences COMPONENT python FILES_MATCHING PATTERN copyright)
endforeach()
