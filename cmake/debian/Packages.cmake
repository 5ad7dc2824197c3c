# SPDX-License-Identifier: BSD-3-Clause

# Which Debian packages stand in for each dependency, and what they need to work from a prefix.
# tercet_debian_<package>(<out_failure>) defines the package's targets, or says why it cannot.

include("${CMAKE_CURRENT_LIST_DIR}/Prefix.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/OldRuntime.cmake")

# Loads a package from `prefix` and forgets the place. A later run would otherwise take it for an
# ordinary installation, and miss the steps of this file.
macro(tercet_find_in_prefix package prefix)
  block(PROPAGATE ${package}_DIR ${package}_VERSION ${ARGN})
    set(CMAKE_PREFIX_PATH "${prefix}/usr")
    set(CMAKE_DISABLE_FIND_PACKAGE_${package} OFF)
    unset(${package}_DIR CACHE)
    find_package(${package} QUIET GLOBAL)
    set(${package}_DIR "${${package}_DIR}")
    unset(${package}_DIR CACHE)
  endblock()
endmacro()

# Packages that work as they are.
macro(tercet_debian_plain package out_failure suite)
  tercet_debian_prefix(${package} dep_prefix ${out_failure} SUITE ${suite} PACKAGES ${ARGN})
  if(dep_prefix)
    tercet_find_in_prefix(${package} "${dep_prefix}")
  endif()
endmacro()

function(tercet_repair_kokkos folder)
  set(libraries "${folder}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
  file(READ "${libraries}/cmake/Kokkos/KokkosTargets.cmake" targets)
  string(REPLACE "\"/usr/include/kokkos" "\"\${_IMPORT_PREFIX}/include/kokkos" targets "${targets}")
  file(WRITE "${libraries}/cmake/Kokkos/KokkosTargets.cmake" "${targets}")
  # The package names these two empty archives, but lacks them.
  file(WRITE "${libraries}/libkokkosalgorithms.a" "!<arch>\n")
  file(WRITE "${libraries}/libkokkossimd.a" "!<arch>\n")
endfunction()

# Says why Debian's Kokkos, which has OpenMP only and uses libstdc++, cannot serve this build.
function(tercet_object_to_debian_kokkos out_objection)
  set(objection "")
  if(tercet_gpu_request)
    set(objection "their Kokkos has OpenMP only, and ${tercet_gpu_request} was asked for")
  elseif(CMAKE_CXX_FLAGS MATCHES "-stdlib=libc\\+\\+")
    set(objection "their Kokkos uses libstdc++, and libc++ was asked for")
  elseif(CMAKE_CROSSCOMPILING)
    set(objection "they are for this machine, and this is a cross build")
  else()
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(NOT OpenMP_CXX_FOUND)
      set(objection "their Kokkos needs OpenMP, which the compiler lacks")
    endif()
  endif()
  set(${out_objection} "${objection}" PARENT_SCOPE)
endfunction()

macro(tercet_debian_Kokkos out_failure)
  tercet_object_to_debian_kokkos(${out_failure})
  if(NOT ${out_failure})
    tercet_debian_prefix(Kokkos dep_prefix ${out_failure} SUITE sid
                         PACKAGES libkokkos-dev "?name(^libkokkos[0-9.]+$)"
                         REPAIR tercet_repair_kokkos)
  endif()
  if(NOT ${out_failure})
    tercet_adapt_to_old_runtime("${dep_prefix}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}" ${out_failure})
  endif()
  if(NOT ${out_failure})
    tercet_find_in_prefix(Kokkos "${dep_prefix}" Kokkos_DEVICES Kokkos_ENABLE_OPENMP)
    set(${out_failure} "CMake cannot load their Kokkos")
  endif()
endmacro()

# Without their precompiled instantiations and vendor libraries, the headers serve any backend.
function(tercet_repair_kokkos_kernels folder)
  set(headers "${folder}/usr/include/trilinos")
  file(READ "${headers}/KokkosKernels_config.h" config)
  set(dropped "INST_|ENABLE_TPL_|TEST_ETI|ENABLE_HOST_ONLY|ENABLE_SUPERNODAL")
  string(REGEX REPLACE "#define KOKKOSKERNELS_(${dropped})[^\n]*" "" config "${config}")
  file(WRITE "${headers}/KokkosKernels_config.h" "${config}")
  file(GLOB specializations "${headers}/generated_specializations_hpp/*")
  foreach(header IN LISTS specializations)
    file(WRITE "${header}" "")
  endforeach()
endfunction()

macro(tercet_debian_KokkosKernels out_failure)
  tercet_debian_prefix(KokkosKernels dep_prefix ${out_failure} SUITE experimental
                       PACKAGES libtrilinos-kokkos-kernels-dev REPAIR tercet_repair_kokkos_kernels)
  if(dep_prefix)
    add_library(Kokkos::kokkoskernels INTERFACE IMPORTED GLOBAL)
    target_include_directories(Kokkos::kokkoskernels INTERFACE "${dep_prefix}/usr/include/trilinos")
    target_link_libraries(Kokkos::kokkoskernels INTERFACE Kokkos::kokkos)
  endif()
endmacro()

macro(tercet_debian_CLI11 out_failure)
  tercet_debian_plain(CLI11 ${out_failure} "${tercet_debian_suite}" libcli11-dev)
endmacro()

macro(tercet_debian_nlohmann_json out_failure)
  tercet_debian_plain(nlohmann_json ${out_failure} "${tercet_debian_suite}" nlohmann-json3-dev)
endmacro()

macro(tercet_debian_ZLIB out_failure)
  tercet_debian_plain(ZLIB ${out_failure} "${tercet_debian_suite}" zlib1g-dev zlib1g)
endmacro()

macro(tercet_debian_libzip out_failure)
  tercet_debian_plain(libzip ${out_failure} "${tercet_debian_suite}" libzip-dev
                      "?name(^libzip[0-9]+$)")
endmacro()

macro(tercet_debian_pugixml out_failure)
  tercet_debian_plain(pugixml ${out_failure} "${tercet_debian_suite}" libpugixml-dev libpugixml1v5)
endmacro()

macro(tercet_debian_Catch2 out_failure)
  string(REPLACE bookworm bookworm-backports dep_suite "${tercet_debian_suite}")
  tercet_debian_plain(Catch2 ${out_failure} "${dep_suite}" libcatch2-dev)
endmacro()
