# SPDX-License-Identifier: BSD-3-Clause

# Resolves a stand-in dependency, whose release is at URL and should have the hash SHA256.
cmake_minimum_required(VERSION 3.25)
project(Resolve LANGUAGES NONE)

include(../../../cmake/Resolve.cmake)

macro(tercet_debian_StandIn out_failure)
  if(HAS_DEBIAN)
    add_library(StandIn::lib INTERFACE IMPORTED GLOBAL)
  else()
    set(${out_failure} "they lack it")
  endif()
endmacro()

if(DECLARED_URL)
  FetchContent_Declare(StandIn URL "${DECLARED_URL}")
endif()

tercet_resolve(StandIn TARGET StandIn::lib VERSION 1.0 URL "${URL}" SHA256 ${SHA256} WRITES_TO_SOURCE
               DEFAULTS StandIn_COLOUR=red SETTINGS BUILD_EXAMPLES=OFF)
