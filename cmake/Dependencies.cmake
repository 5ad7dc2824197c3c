# SPDX-License-Identifier: BSD-3-Clause

# What Tercet depends on, and which release of each is pinned.

include("${CMAKE_CURRENT_LIST_DIR}/Resolve.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/debian/Packages.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Kokkos.cmake")

tercet_resolve(
  KokkosKernels PUBLIC
  TARGET Kokkos::kokkoskernels
  VERSION 5.0
  URL https://github.com/kokkos/kokkos-kernels/releases/download/5.0.2/kokkos-kernels-5.0.2.tar.gz
  SHA256 7c7af2c3659ecc620cc7b7016876330d9f288e8c6fd7b70b70907687df823b43
  DEFAULTS KokkosKernels_ADD_DEFAULT_ETI=OFF
           KokkosKernels_ENABLE_ALL_COMPONENTS=OFF
           KokkosKernels_ENABLE_COMPONENT_BATCHED=ON
           KokkosKernels_ENABLE_COMPONENT_BLAS=ON
           KokkosKernels_ENABLE_SUPERNODAL_SPTRSV=OFF
           KokkosKernels_ENABLE_TPL_CUSOLVER=OFF
           KokkosKernels_ENABLE_TPL_CUSPARSE=OFF)

set(tercet_has_mpi OFF)
if(TERCET_MPI)
  if(NOT TARGET MPI::MPI_CXX)
    if(PROJECT_IS_TOP_LEVEL)
      set(MPI_CXX_SKIP_MPICXX ON)
    endif()
    find_package(MPI QUIET COMPONENTS CXX)
  endif()
  # FindMPI defines the target even where it finds nothing. A parent may also define its own.
  if(TARGET MPI::MPI_CXX AND (MPI_CXX_FOUND OR NOT DEFINED MPI_CXX_FOUND))
    set(tercet_has_mpi ON)
  elseif(NOT TERCET_MPI STREQUAL "AUTO")
    message(FATAL_ERROR "TERCET_MPI is ${TERCET_MPI}, but no MPI was found. Set MPI_CXX_COMPILER.")
  endif()
endif()
message(STATUS "Tercet: MPI is ${tercet_has_mpi}")

if(TERCET_BUILD_PROGRAM)
  tercet_resolve(
    CLI11
    TARGET CLI11::CLI11
    VERSION 2.1
    URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz
    SHA256 f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a)

  tercet_resolve(
    nlohmann_json
    TARGET nlohmann_json::nlohmann_json
    VERSION 3.11
    URL https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
    SHA256 d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d)
endif()

if(TERCET_BUILD_IO)
  tercet_resolve(
    ZLIB
    TARGET ZLIB::ZLIB
    VERSION 1.2.11
    URL https://github.com/madler/zlib/releases/download/v1.3.1/zlib-1.3.1.tar.gz
    SHA256 9a93b2b7dfdac77ceba5a558a580e74667dd6fede4585b91eefb60f03b72df23
    WRITES_TO_SOURCE
    SETTINGS ZLIB_BUILD_EXAMPLES=OFF SKIP_INSTALL_ALL=ON)
  if(NOT TARGET ZLIB::ZLIB)
    # zlib's own build exports no such target; the variables answer libzip's find_package.
    add_library(ZLIB::ZLIB ALIAS zlibstatic)
    get_target_property(ZLIB_INCLUDE_DIR zlibstatic SOURCE_DIR)
    set(ZLIB_LIBRARY zlibstatic)
  endif()

  tercet_resolve(
    libzip
    TARGET libzip::zip
    VERSION 1.5
    URL https://github.com/nih-at/libzip/releases/download/v1.10.1/libzip-1.10.1.tar.gz
    SHA256 9669ae5dfe3ac5b3897536dc8466a874c8cf2c0e3b1fdd08d75b273884299363
    SETTINGS BUILD_DOC=OFF BUILD_EXAMPLES=OFF BUILD_OSSFUZZ=OFF BUILD_REGRESS=OFF BUILD_TOOLS=OFF
             ENABLE_BZIP2=OFF ENABLE_LZMA=OFF ENABLE_ZSTD=OFF ENABLE_COMMONCRYPTO=OFF
             ENABLE_GNUTLS=OFF ENABLE_MBEDTLS=OFF ENABLE_OPENSSL=OFF LIBZIP_DO_INSTALL=OFF)

  tercet_resolve(
    pugixml
    TARGET pugixml::pugixml
    VERSION 1.12
    URL https://github.com/zeux/pugixml/releases/download/v1.14/pugixml-1.14.tar.gz
    SHA256 2f10e276870c64b1db6809050a75e11a897a8d7456c4be5c6b2e35a11168a015)
endif()

if(TERCET_BUILD_TESTS)
  # Before 3.7.1, four failed assertions gave the exit status that means "skipped".
  tercet_resolve(
    Catch2
    TARGET Catch2::Catch2
    VERSION 3.7.1
    URL https://github.com/catchorg/Catch2/archive/refs/tags/v3.7.1.tar.gz
    SHA256 c991b247a1a0d7bb9c39aa35faf0fe9e19764213f28ffba3109388e62ee0269c)
  list(APPEND CMAKE_MODULE_PATH "${Catch2_DIR}" "${Catch2_SOURCE_DIR}/extras")
endif()
