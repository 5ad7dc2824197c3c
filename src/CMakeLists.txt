# SPDX-License-Identifier: BSD-3-Clause

if(tercet_has_mpi)
  add_subdirectory(mpi)
endif()
add_subdirectory(c_api)
if(TERCET_BUILD_IO)
  add_subdirectory(io)
endif()
if(TERCET_BUILD_PROGRAM)
  add_subdirectory(cli)
endif()
