# SPDX-License-Identifier: BSD-3-Clause

# The installation, which may be moved, and its archive.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(tercet_package_source "${CMAKE_CURRENT_LIST_DIR}/package")
set(tercet_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Tercet")
set(tercet_bundle_dir "${CMAKE_INSTALL_LIBDIR}/tercet")
set(tercet_debian_libraries "usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
file(RELATIVE_PATH tercet_bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")

# Debian's packages lie in the build tree, so those needed later are installed too, with their
# licences.
set(tercet_bundled ${tercet_debian_packages})
list(FILTER tercet_bundled INCLUDE REGEX "^(Kokkos|libzip|pugixml)$")
foreach(package IN LISTS tercet_bundled)
  install(DIRECTORY "${TERCET_DEPENDENCY_DIR}/debian/${package}/usr" USE_SOURCE_PERMISSIONS
          DESTINATION "${tercet_bundle_dir}/${package}" REGEX "/man$" EXCLUDE)
endforeach()

# `libraries` leads from the installed target to the folder of the libraries.
function(tercet_set_install_rpath libraries)
  set(rpath "${libraries}")
  foreach(package IN LISTS tercet_bundled)
    list(APPEND rpath "${libraries}/tercet/${package}/${tercet_debian_libraries}")
  endforeach()
  set_property(TARGET ${ARGN} APPEND PROPERTY INSTALL_RPATH ${rpath})
  set_property(TARGET ${ARGN} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

function(tercet_install_libraries export)
  list(TRANSFORM ARGN PREPEND tercet_ OUTPUT_VARIABLE targets)
  tercet_set_install_rpath("${tercet_origin}" ${targets})
  install(TARGETS ${targets} EXPORT ${export} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  foreach(target IN LISTS targets)
    get_target_property(folder ${target} SOURCE_DIR)
    install(DIRECTORY "${folder}/include/" TYPE INCLUDE)
  endforeach()
endfunction()

install(TARGETS tercet_all EXPORT TercetTargets)
tercet_install_libraries(TercetTargets core grid lattice md_sched)
install(DIRECTORY "${PROJECT_BINARY_DIR}/core/include/" TYPE INCLUDE)
if(TERCET_BUILD_IO)
  tercet_install_libraries(TercetTargets formats io)
endif()
if(tercet_has_mpi)
  tercet_install_libraries(TercetMpiTargets mpi)
  install(EXPORT TercetMpiTargets NAMESPACE Tercet:: DESTINATION "${tercet_package_dir}")
endif()
install(EXPORT TercetTargets NAMESPACE Tercet:: DESTINATION "${tercet_package_dir}")

# These need neither Kokkos nor C++ of their users, so the package file defines them itself.
tercet_set_install_rpath("${tercet_origin}" tercet_c tercet_cp2k)
install(TARGETS tercet_c tercet_cp2k)
install(DIRECTORY src/c_api/include/ TYPE INCLUDE)

if(TERCET_BUILD_PROGRAM)
  tercet_set_install_rpath("${tercet_origin}/${tercet_bin_to_lib}" tercet_program)
  install(TARGETS tercet_program)
endif()

block()
  if(NOT Kokkos IN_LIST tercet_bundled)
    set(tercet_kokkos_dir "${Kokkos_DIR}")
  endif()
  if(Kokkos_VERSION)
    set(tercet_kokkos_version "${Kokkos_VERSION} EXACT")
  endif()
  set(tercet_needs_kokkos_kernels ON)
  if(KokkosKernels IN_LIST tercet_debian_packages OR tercet_library_type STREQUAL "SHARED")
    set(tercet_needs_kokkos_kernels OFF)
    set(KokkosKernels_DIR "")
  endif()
  get_property(tercet_c_link_options TARGET tercet_c PROPERTY INTERFACE_LINK_OPTIONS)
  configure_package_config_file(
    "${tercet_package_source}/TercetConfig.cmake.in" package/TercetConfig.cmake
    INSTALL_DESTINATION "${tercet_package_dir}" NO_SET_AND_CHECK_MACRO
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
endblock()
# A program written for one release works with every later one.
write_basic_package_version_file(package/TercetConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/TercetConfig.cmake"
              "${PROJECT_BINARY_DIR}/package/TercetConfigVersion.cmake"
              "${tercet_package_source}/TercetDropIn.cmake"
              "${tercet_package_source}/TercetFortran.cmake"
        DESTINATION "${tercet_package_dir}")
install(FILES CHANGELOG.md CITATION.cff CONTRIBUTING.md LICENSE README.md
        DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/Tercet")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/Tercet" REGEX "/docs/site$" EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_NAME tercet)
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
  include(CPack)
endif()
