# SPDX-License-Identifier: BSD-3-Clause

# Configures the project beside this file in WORK, with stand-ins for the sources of a dependency.

include("${CMAKE_CURRENT_LIST_DIR}/../expect.cmake")

file(REMOVE_RECURSE "${WORK}")
file(WRITE "${WORK}/stand-in-1.0/CMakeLists.txt" [[
add_library(StandIn::lib INTERFACE IMPORTED GLOBAL)
message(STATUS "Stand-in: ${StandIn_COLOUR}, CUDA '${Kokkos_ENABLE_CUDA}', HIP '${Kokkos_ENABLE_HIP}'")
message(STATUS "Examples: ${BUILD_EXAMPLES}")
file(TOUCH "${CMAKE_CURRENT_SOURCE_DIR}/written")
]])
set(archive "${WORK}/stand-in.tar.gz")
execute_process(COMMAND "${CMAKE_COMMAND}" -E tar czf "${archive}" stand-in-1.0
                WORKING_DIRECTORY "${WORK}" COMMAND_ERROR_IS_FATAL ANY)
file(SHA256 "${archive}" right)
string(REPEAT 0 64 wrong)

# Each call starts from nothing.
function(expect status pattern)
  file(REMOVE_RECURSE "${WORK}/build")
  configure("${CMAKE_CURRENT_LIST_DIR}" ${status} "${pattern}" "-DURL=file://${archive}"
            -DSHA256=${right} ${ARGN})
endfunction()

set(absent "-DURL=file://${WORK}/absent.tar.gz")
expect(0 "red, CUDA '', HIP ''.*from the source in")
expect(0 "blue, CUDA 'ON', HIP ''" -DStandIn_COLOUR=blue -DKokkos_ENABLE_CUDA=ON)
expect(0 "CUDA '', HIP 'ON'" -DKokkos_ENABLE_HIP=ON)
expect(0 "Discarded.*got ${right}.*from Debian's" -DSHA256=${wrong} -DHAS_DEBIAN=ON)
expect(0 "from Debian's" "${absent}" -DHAS_DEBIAN=ON)
expect(1 "3. file.*expected SHA-256 ${wrong}.*they lack it.*TERCET_STANDIN_SOURCE" -DSHA256=${wrong})
expect(0 "from the source in" "${absent}" "-DTERCET_STANDIN_SOURCE=${archive}")
expect(0 "from the source in .*stand-in-1.0" "${absent}" "-DTERCET_STANDIN_SOURCE=${WORK}/stand-in-1.0")
expect(1 "expected an archive with SHA-256" -DSHA256=${wrong} "-DTERCET_STANDIN_SOURCE=${archive}")
expect(1 "expected an archive or a source folder" "-DTERCET_STANDIN_SOURCE=${WORK}/absent")
expect(1 "StandIn_ROOT is" "-DStandIn_ROOT=${WORK}/absent")
expect(0 "Examples: OFF" -DBUILD_EXAMPLES=ON)
expect(1 "TERCET_DEBIAN_FALLBACK is off" "${absent}" -DHAS_DEBIAN=ON -DTERCET_DEBIAN_FALLBACK=OFF)

# FetchContent's conventions hold.
set(disconnected -DFETCHCONTENT_FULLY_DISCONNECTED=ON)
expect(1 "not tried, as FETCHCONTENT_FULLY_DISCONNECTED is on" ${disconnected})
expect(0 "from the source in" ${disconnected} "-DTERCET_STANDIN_SOURCE=${archive}")
expect(0 "red.*from the source in .*stand-in-1.0" ${disconnected}
       "-DFETCHCONTENT_SOURCE_DIR_STANDIN=${WORK}/stand-in-1.0")
expect(0 "red.*from the parent project's FetchContent_Declare" "${absent}" "-DDECLARED_URL=${archive}")
expect(0 "from the source in")
file(REMOVE_RECURSE "${WORK}/build/_dependencies")
configure("${CMAKE_CURRENT_LIST_DIR}" 0 "red.*from the source in .*standin-src" ${disconnected})

if(EXISTS "${WORK}/stand-in-1.0/written")
  message(SEND_ERROR "the user's source folder was written to")
endif()
