# The order in which the sources of a dependency are tried.

set(TERCET_DEPENDENCY_DIR "${PROJECT_BINARY_DIR}/_dependencies"
    CACHE PATH "Where dependencies are downloaded and unpacked; build trees may share it")

include("${CMAKE_CURRENT_LIST_DIR}/Upstream.cmake")

set(tercet_debian_packages "") # those that Debian has supplied

# tercet_resolve(<package> TARGET <target> VERSION <least> URL <url> SHA256 <hash>
#                [OPTIONS <variable>=<value>...] [CHECK_INSTALLED <function>] [PUBLIC])
#
# Defines <target> from the first of: the parent project, the local copy TERCET_<PACKAGE>_SOURCE,
# find_package, the pinned release, and the function tercet_debian_<package>. OPTIONS apply to a
# build from source; a PUBLIC one is installed with Tercet.
# A macro, because later packages read the variables that earlier ones set.
macro(tercet_resolve package)
  cmake_parse_arguments(dep "PUBLIC" "TARGET;VERSION;URL;SHA256;CHECK_INSTALLED" "OPTIONS" ${ARGN})
  string(TOUPPER "TERCET_${package}_SOURCE" dep_local)
  set(dep_origin "")
  set(dep_source "")
  set(dep_objection "")

  if(TARGET ${dep_TARGET})
    set(dep_origin "the parent project")
  elseif(${dep_local})
    tercet_local_source(${dep_local} ${package} ${dep_SHA256} dep_source)
  else()
    if(dep_CHECK_INSTALLED)
      cmake_language(CALL ${dep_CHECK_INSTALLED} dep_objection)
    endif()
    if(NOT dep_objection)
      find_package(${package} ${dep_VERSION} QUIET GLOBAL)
      set(dep_objection "no version ${dep_VERSION} or later was found")
    endif()
    if(TARGET ${dep_TARGET})
      set(dep_origin "find_package")
    elseif(${package}_ROOT)
      message(FATAL_ERROR "${package}_ROOT is ${${package}_ROOT}, but ${dep_objection}.")
    else()
      set(dep_upstream_failure "not tried, as an earlier run settled on Debian's packages")
      if(NOT EXISTS "${TERCET_DEPENDENCY_DIR}/debian/${package}" OR tercet_gpu_request)
        tercet_upstream_source(${package} ${dep_URL} ${dep_SHA256} dep_source dep_upstream_failure)
      endif()
      if(NOT dep_source)
        set(dep_debian_failure "they define no ${dep_TARGET}")
        cmake_language(CALL tercet_debian_${package} dep_debian_failure)
        if(NOT TARGET ${dep_TARGET})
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
        set(dep_origin "Debian's packages, unpacked in ${TERCET_DEPENDENCY_DIR}")
      endif()
    endif()
  endif()

  if(dep_source)
    tercet_build_source(${package} "${dep_source}" ${dep_PUBLIC} ${dep_OPTIONS})
    set(dep_origin "the source in ${dep_source}")
  endif()
  message(STATUS "Tercet: ${package} from ${dep_origin}")
endmacro()
