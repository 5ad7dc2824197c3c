# CP2K's view of the grid module, which the program shares with the drop-in.
add_library(tercet_cp2k_adapter STATIC EXCLUDE_FROM_ALL cp2k_arguments.cpp host_plan.cpp)
target_include_directories(tercet_cp2k_adapter PUBLIC .. include)
target_link_libraries(tercet_cp2k_adapter PUBLIC Tercet::grid)
tercet_set_build_options(tercet_cp2k_adapter)

add_library(tercet_cp2k SHARED cp2k.cpp)
add_library(Tercet::cp2k ALIAS tercet_cp2k)
target_include_directories(tercet_cp2k
                           PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(tercet_cp2k PRIVATE tercet_cp2k_adapter)
# A program that links it must start through the same loader as one that links Kokkos.
get_property(loader_options GLOBAL PROPERTY TERCET_LOADER_OPTIONS)
target_link_options(tercet_cp2k INTERFACE ${loader_options})
# A machine that only builds, such as a login node, has no CUDA driver for the linker to find.
if(Kokkos_ENABLE_CUDA)
  target_link_options(tercet_cp2k INTERFACE "LINKER:--allow-shlib-undefined")
endif()
# It stays loaded after dlclose, because its exit handler ends Kokkos.
target_link_options(tercet_cp2k PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cp2k.map"
                    "LINKER:-z,nodelete")
# With a RUNPATH, a preloaded library would ignore the program's RPATH, and so load the system's C++
# runtime in place of the newer one that the program brings.
target_link_options(tercet_cp2k PRIVATE "LINKER:--disable-new-dtags")
set_target_properties(tercet_cp2k PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
                                             LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/cp2k.map")
tercet_set_build_options(tercet_cp2k)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(tercet_cp2k PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
