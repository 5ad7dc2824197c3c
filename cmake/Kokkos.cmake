# SPDX-License-Identifier: BSD-3-Clause

# Resolves Kokkos, refuses one that Tercet cannot use, and sets tercet_gpu to CUDA, HIP or nothing.

set(tercet_least_kokkos 5.0)
set(tercet_lacking_backends SYCL OPENMPTARGET OPENACC NEXTSILICON HPX)

function(tercet_refuse_backend backend)
  message(FATAL_ERROR "Tercet has no kernels for Kokkos' ${backend} backend. Use a Kokkos whose "
                      "backends are among CUDA, HIP, OpenMP, Threads and Serial.")
endfunction()

function(tercet_refuse_cmake_language)
  message(FATAL_ERROR "Tercet compiles its kernels as CXX, so it cannot use a Kokkos with "
                      "Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE. Build Kokkos without that option.")
endfunction()

# Loading a package cannot be undone, so a scratch directory looks at the installed Kokkos first.
function(tercet_check_installed_kokkos out_objection)
  if(NOT tercet_gpu_request)
    return()
  endif()
  add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe_kokkos" _probe_kokkos)
  if(installed_devices AND NOT tercet_gpu_request IN_LIST installed_devices)
    set(${out_objection} "the Kokkos in ${Kokkos_DIR} lacks ${tercet_gpu_request}" PARENT_SCOPE)
    unset(Kokkos_DIR CACHE)
  endif()
endfunction()

# A Kokkos from source gets OpenMP, unless the user has chosen a backend or the compiler has none.
function(tercet_choose_host_backend)
  if(tercet_gpu_request OR DEFINED Kokkos_ENABLE_OPENMP OR Kokkos_ENABLE_SERIAL
     OR Kokkos_ENABLE_THREADS)
    return()
  endif()
  if(APPLE) # Apple's compiler needs libomp, which Homebrew keeps out of the usual paths.
    list(APPEND CMAKE_PREFIX_PATH /opt/homebrew/opt/libomp /usr/local/opt/libomp)
  endif()
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    set(Kokkos_ENABLE_OPENMP ON CACHE BOOL "Whether to build OpenMP backend")
  else()
    message(NOTICE "Tercet: the compiler has no OpenMP, so the kernels will run on one core. For "
                   "more, install libomp and configure with --fresh.")
  endif()
endfunction()

# A property of Kokkos::kokkos, with that of the core library that it links.
function(tercet_kokkos_property property out_values)
  set(values "")
  foreach(target IN ITEMS Kokkos::kokkos Kokkos::kokkoscore)
    if(TARGET ${target})
      get_property(value TARGET ${target} PROPERTY ${property})
      list(APPEND values ${value})
    endif()
  endforeach()
  set(${out_values} "${values}" PARENT_SCOPE)
endfunction()

# The macros of KokkosCore_config.h. Unlike Kokkos' variables, they are at hand wherever the target
# came from.
function(tercet_read_kokkos_config out_config)
  tercet_kokkos_property(INTERFACE_INCLUDE_DIRECTORIES folders)
  string(REGEX REPLACE "\\$<BUILD_INTERFACE:|>" "" folders "${folders}")
  find_file(tercet_config KokkosCore_config.h PATHS ${folders}
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
  file(STRINGS "${tercet_config}" config REGEX "^#define KOKKOS_")
  set(${out_config} "${config};" PARENT_SCOPE)
endfunction()

function(tercet_check_kokkos out_gpu)
  tercet_read_kokkos_config(config)
  set(version "older than 3.1")
  if(config MATCHES "KOKKOS_VERSION ([0-9]+)")
    math(EXPR major "${CMAKE_MATCH_1} / 10000")
    math(EXPR minor "${CMAKE_MATCH_1} / 100 % 100")
    set(version ${major}.${minor})
  endif()
  if(version VERSION_LESS tercet_least_kokkos)
    message(FATAL_ERROR "Tercet needs Kokkos ${tercet_least_kokkos} or later, but this one is "
                        "${version}.")
  endif()
  foreach(backend IN LISTS tercet_lacking_backends)
    if(config MATCHES "KOKKOS_ENABLE_${backend} *;")
      tercet_refuse_backend(${backend})
    endif()
  endforeach()

  set(gpu "")
  if(config MATCHES "KOKKOS_ENABLE_(CUDA|HIP) *;")
    set(gpu ${CMAKE_MATCH_1})
  endif()
  if(tercet_gpu_request AND NOT gpu STREQUAL tercet_gpu_request)
    message(FATAL_ERROR "${tercet_gpu_request} was asked for, but the parent project's Kokkos lacks "
                        "that backend.")
  endif()
  tercet_kokkos_property(INTERFACE_COMPILE_DEFINITIONS definitions)
  if(definitions MATCHES "COMPILE_LANGUAGE:(CUDA|HIP)>:KOKKOS_DEPENDENCE")
    tercet_refuse_cmake_language()
  endif()
  set(${out_gpu} "${gpu}" PARENT_SCOPE)
endfunction()

# What the user asks for is checked before anything is downloaded.
foreach(tercet_backend IN LISTS tercet_lacking_backends)
  if(Kokkos_ENABLE_${tercet_backend})
    tercet_refuse_backend(${tercet_backend})
  endif()
endforeach()
set(tercet_gpu_request "")
if(Kokkos_ENABLE_CUDA AND Kokkos_ENABLE_HIP)
  message(FATAL_ERROR "Choose one of Kokkos_ENABLE_CUDA and Kokkos_ENABLE_HIP, not both.")
elseif(Kokkos_ENABLE_CUDA)
  set(tercet_gpu_request CUDA)
elseif(Kokkos_ENABLE_HIP)
  set(tercet_gpu_request HIP)
endif()
if(tercet_gpu_request AND Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE AND NOT TARGET Kokkos::kokkos)
  tercet_refuse_cmake_language()
endif()

tercet_resolve(
  Kokkos PUBLIC
  TARGET Kokkos::kokkos
  VERSION ${tercet_least_kokkos}
  CHECK_INSTALLED tercet_check_installed_kokkos
  URL https://github.com/kokkos/kokkos/releases/download/5.0.2/kokkos-5.0.2.tar.gz
  SHA256 188817bb452ca805ee8701f1c5adbbb4fb83dc8d1c50624566a18a719ba0fa5e
  PREPARE tercet_choose_host_backend)
tercet_check_kokkos(tercet_gpu)
