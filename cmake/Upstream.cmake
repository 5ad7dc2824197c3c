# SPDX-License-Identifier: BSD-3-Clause

# Dependencies that are built from source. FetchContent takes over once an archive is at hand. The
# download is made here, because one that fails in FetchContent stops the configuration.

include(FetchContent)

# Sets `out_source` to the copy that the user has named, if any: a source folder of any version, or
# the pinned archive.
function(tercet_local_source package sha256 out_source)
  string(TOUPPER "TERCET_${package}_SOURCE" variable)
  if(NOT ${variable})
    string(TOUPPER "FETCHCONTENT_SOURCE_DIR_${package}" variable)
  endif()
  if(NOT ${variable})
    return()
  endif()
  get_filename_component(source "${${variable}}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
  if(EXISTS "${source}" AND NOT IS_DIRECTORY "${source}")
    file(SHA256 "${source}" actual)
    if(NOT actual STREQUAL sha256)
      message(FATAL_ERROR "${variable}: expected an archive with SHA-256 ${sha256}, got ${actual}. "
                          "To use another release, unpack it and name the folder.")
    endif()
  elseif(NOT EXISTS "${source}/CMakeLists.txt")
    message(FATAL_ERROR "${variable}: expected an archive or a source folder, got ${source}.")
  endif()
  set(${out_source} "${source}" PARENT_SCOPE)
endfunction()

# Downloads `url` to `archive`, or says in `out_failure` why not.
function(tercet_download url archive out_failure)
  # Behind a firewall that drops packets, only the first dependency waits.
  get_property(failure GLOBAL PROPERTY TERCET_UPSTREAM_TIMEOUT)
  if(FETCHCONTENT_FULLY_DISCONNECTED)
    set(failure "not tried, as FETCHCONTENT_FULLY_DISCONNECTED is on")
  elseif(NOT failure)
    # INACTIVITY_TIMEOUT does not cover connecting, so ask for two bytes under a hard limit first.
    file(DOWNLOAD "${url}" RANGE_START 0 RANGE_END 1 TIMEOUT 8 TLS_VERIFY ON STATUS status)
    if(status MATCHES "^0;")
      file(DOWNLOAD "${url}" "${archive}.partial" INACTIVITY_TIMEOUT 10 TLS_VERIFY ON STATUS status)
    endif()
    if(status MATCHES "^0;")
      file(RENAME "${archive}.partial" "${archive}")
    else()
      file(REMOVE "${archive}.partial")
      list(GET status 1 failure)
    endif()
    if(status MATCHES "^28;")
      set_property(GLOBAL PROPERTY TERCET_UPSTREAM_TIMEOUT "${failure}")
    endif()
  endif()
  set(${out_failure} "${failure}" PARENT_SCOPE)
endfunction()

# Sets `out_source` to the pinned release, or says in `out_failure` why not.
function(tercet_upstream_source package url sha256 out_source out_failure)
  string(TOLOWER "${package}-src" unpacked)
  set(unpacked "${FETCHCONTENT_BASE_DIR}/${unpacked}")
  if(FETCHCONTENT_FULLY_DISCONNECTED AND EXISTS "${unpacked}/CMakeLists.txt")
    set(${out_source} "${unpacked}" PARENT_SCOPE)
    return()
  endif()

  get_filename_component(file_name "${url}" NAME)
  set(archive "${TERCET_DEPENDENCY_DIR}/downloads/${package}-${file_name}")
  file(LOCK "${archive}.lock" GUARD FUNCTION)
  set(failure "")
  if(NOT EXISTS "${archive}")
    tercet_download("${url}" "${archive}" failure)
  endif()
  if(NOT failure)
    file(SHA256 "${archive}" actual)
    if(actual STREQUAL sha256)
      set(${out_source} "${archive}" PARENT_SCOPE)
      return()
    endif()
    file(REMOVE "${archive}")
    set(failure "expected SHA-256 ${sha256}, got ${actual}")
    message(WARNING "Discarded ${url}: ${failure}")
  endif()
  set(${out_failure} "${failure}" PARENT_SCOPE)
endfunction()

# Whether the parent project has told FetchContent where this package comes from.
function(tercet_is_declared package out_declared)
  string(TOLOWER ${package} name)
  get_property(declared GLOBAL PROPERTY _FetchContent_${name}_savedDetails DEFINED)
  set(${out_declared} ${declared} PARENT_SCOPE)
endfunction()

# Adds a package to the build from `source`: a folder, an archive, or nothing if the parent project
# has declared it. The other arguments are those of tercet_resolve.
function(tercet_build_source package source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "PUBLIC;WRITES_TO_SOURCE" "PREPARE" "DEFAULTS;SETTINGS")
  if(arg_PREPARE)
    cmake_language(CALL ${arg_PREPARE})
  endif()

  # Kokkos caches its own default for each option, which a second run could not tell from a choice
  # of the user's. So Tercet's defaults go into the cache first.
  foreach(option IN LISTS arg_DEFAULTS)
    string(REGEX MATCH "^([^=]+)=(.*)$" option "${option}")
    if(NOT DEFINED ${CMAKE_MATCH_1})
      set(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}" CACHE BOOL "An option of ${package}")
    endif()
  endforeach()

  # These end with this function. Under the two policies, option() then leaves the cache alone.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  set(BUILD_TESTING OFF)
  if(NOT arg_PUBLIC OR NOT DEFINED BUILD_SHARED_LIBS)
    set(BUILD_SHARED_LIBS OFF)
  endif()
  foreach(option IN LISTS arg_SETTINGS)
    string(REGEX MATCH "^([^=]+)=(.*)$" option "${option}")
    set(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
  endforeach()

  string(TOUPPER "FETCHCONTENT_SOURCE_DIR_${package}" source_override)
  set(${source_override} "" CACHE PATH "When not empty, the source folder of ${package}")
  set(FETCHCONTENT_TRY_FIND_PACKAGE_MODE NEVER) # It has been tried.
  if(IS_DIRECTORY "${source}")
    if(arg_WRITES_TO_SOURCE)
      file(COPY "${source}/" DESTINATION "${PROJECT_BINARY_DIR}/_copies/${package}"
           NO_SOURCE_PERMISSIONS PATTERN .git EXCLUDE)
      set(source "${PROJECT_BINARY_DIR}/_copies/${package}")
    endif()
    set(${source_override} "${source}")
    set(origin SOURCE_DIR "${source}")
  elseif(source)
    set(${source_override} "")
    set(FETCHCONTENT_FULLY_DISCONNECTED OFF) # Unpacking needs no network.
    set(origin URL "${source}")
  endif()

  tercet_is_declared(${package} declared)
  if(declared)
    FetchContent_MakeAvailable(${package})
    return()
  endif()

  # FetchContent learns EXCLUDE_FROM_ALL only in CMake 3.28. Given a SOURCE_SUBDIR that does not
  # exist, it leaves the folder for us to add.
  FetchContent_Declare(${package} ${origin} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${package})
  FetchContent_GetProperties(${package} SOURCE_DIR source BINARY_DIR binary)
  set(exclusion EXCLUDE_FROM_ALL) # also from the installation
  if(arg_PUBLIC AND TERCET_INSTALL)
    set(exclusion "")
  endif()
  add_subdirectory("${source}" "${binary}" ${exclusion} SYSTEM)
endfunction()
