# SPDX-License-Identifier: BSD-3-Clause

# The order in which the sources of a dependency are tried.

set(TERCET_DEPENDENCY_DIR "${PROJECT_BINARY_DIR}/_dependencies"
    CACHE PATH "Where dependencies are downloaded; build trees may share it")
option(TERCET_DEBIAN_FALLBACK "As the last resort, take dependencies from Debian's packages" ON)

include("${CMAKE_CURRENT_LIST_DIR}/Upstream.cmake")

set(tercet_debian_packages "") # those that Debian has supplied

# tercet_resolve(<package> TARGET <target> VERSION <least> URL <url> SHA256 <hash>
#                [CHECK_INSTALLED <function>] [PUBLIC] [WRITES_TO_SOURCE] [PREPARE <function>]
#                [DEFAULTS <option>=<value>...] [SETTINGS <variable>=<value>...])
#
# Defines <target> from the first of: the parent project, a local copy that the user has named,
# find_package, the parent's FetchContent_Declare, the pinned release, and the function
# tercet_debian_<package>. CHECK_INSTALLED(<out_objection>) may rule out find_package.
#
# The other arguments apply to a build from source. A PUBLIC package is installed with Tercet. One
# that WRITES_TO_SOURCE is built from a copy of the user's folder. PREPARE() runs first. The user
# may override the DEFAULTS, but not the SETTINGS, whose names a parent may use for something else.
#
# This is a macro, because later packages read the variables that earlier ones set.
macro(tercet_resolve package)
  cmake_parse_arguments(dep "" "TARGET;VERSION;URL;SHA256;CHECK_INSTALLED" "" ${ARGN})
  set(dep_origin "")
  set(dep_source "")
  set(dep_objection "")
  set(dep_declared OFF)

  if(TARGET ${dep_TARGET})
    set(dep_origin "the parent project")
  else()
    tercet_local_source(${package} ${dep_SHA256} dep_source)
  endif()

  if(NOT dep_origin AND NOT dep_source)
    if(FETCHCONTENT_TRY_FIND_PACKAGE_MODE STREQUAL "NEVER")
      set(dep_objection "FETCHCONTENT_TRY_FIND_PACKAGE_MODE is NEVER")
    elseif(dep_CHECK_INSTALLED)
      cmake_language(CALL ${dep_CHECK_INSTALLED} dep_objection)
    endif()
    if(NOT dep_objection)
      find_package(${package} ${dep_VERSION} QUIET GLOBAL)
      set(dep_objection "no version ${dep_VERSION} or later was found")
      if(${package}_CONSIDERED_VERSIONS)
        list(REMOVE_DUPLICATES ${package}_CONSIDERED_VERSIONS)
        list(JOIN ${package}_CONSIDERED_VERSIONS " and " dep_seen)
        string(APPEND dep_objection ", only ${dep_seen}")
      endif()
    endif()
    if(TARGET ${dep_TARGET})
      set(dep_origin "find_package")
    elseif(${package}_ROOT)
      message(FATAL_ERROR "${package}_ROOT is ${${package}_ROOT}, but ${dep_objection}.")
    else()
      tercet_is_declared(${package} dep_declared)
    endif()
  endif()

  if(NOT dep_origin AND NOT dep_source AND NOT dep_declared)
    set(dep_upstream_failure "not tried, as this build folder has settled on Debian's packages")
    if(NOT (TERCET_DEBIAN_FALLBACK AND TERCET_${package}_FROM_DEBIAN))
      tercet_upstream_source(${package} ${dep_URL} ${dep_SHA256} dep_source dep_upstream_failure)
    endif()
    if(NOT dep_source)
      tercet_resolve_by_debian(${package})
    endif()
  endif()

  if(NOT dep_origin)
    tercet_build_source(${package} "${dep_source}" ${dep_UNPARSED_ARGUMENTS})
    set(dep_origin "the source in ${dep_source}")
    if(dep_declared)
      set(dep_origin "the parent project's FetchContent_Declare")
    endif()
  endif()
  message(STATUS "Tercet: ${package} from ${dep_origin}")
endmacro()

# The last step of tercet_resolve, which stops the configuration if it fails too.
macro(tercet_resolve_by_debian package)
  set(dep_debian_failure "TERCET_DEBIAN_FALLBACK is off")
  if(TERCET_DEBIAN_FALLBACK)
    set(dep_debian_failure "they define no ${dep_TARGET}")
    cmake_language(CALL tercet_debian_${package} dep_debian_failure)
  endif()
  if(NOT TARGET ${dep_TARGET})
    string(TOUPPER "TERCET_${package}_SOURCE" dep_local)
    message(
      FATAL_ERROR
        "Tercet needs ${package} ${dep_VERSION} or later. It tried:\n"
        "  1. the parent project: it defines no ${dep_TARGET}\n"
        "  2. find_package: ${dep_objection}\n"
        "  3. ${dep_URL}: ${dep_upstream_failure}\n"
        "  4. Debian's packages: ${dep_debian_failure}\n"
        "Point at an installation with -D${package}_ROOT=<prefix>, or at a copy of that "
        "archive or an unpacked source folder with -D${dep_local}=<path>.")
  endif()
  list(APPEND tercet_debian_packages ${package})
  set(TERCET_${package}_FROM_DEBIAN ON CACHE INTERNAL "")
  set(dep_origin "Debian's packages, unpacked in ${TERCET_DEPENDENCY_DIR}")
endmacro()
