# SPDX-License-Identifier: BSD-3-Clause

# The target gpu_schedules compiles the modules and their kernel tests again, with warps of 32 and of
# 64 threads emulated on the CPU, and runs them.

set(grid_tests collocate_integrate/kernel_test.cpp)
set(lattice_tests blas/blas_test.cpp contract/contract_test.cpp dirac/batch_test.cpp dirac/dirac_test.cpp
                  field/convert_test.cpp hadrons/baryon_test.cpp hadrons/correlator_test.cpp)
set(md_sched_tests forces/engine_test.cpp forces/forces_test.cpp forces/functor_test.cpp
                   forces/streaming_test.cpp neighbours/neighbours_test.cpp pair_list/cell_test.cpp
                   pair_list/exclusion_test.cpp pair_list/list_test.cpp)

add_custom_target(gpu_schedules)
foreach(module IN ITEMS grid lattice md_sched)
  get_target_property(sources tercet_${module} SOURCES)
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/${module}/")
  foreach(source IN LISTS sources)
    get_source_file_property(group "${source}" TARGET_DIRECTORY tercet_${module} UNITY_GROUP)
    if(group)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  list(TRANSFORM ${module}_tests PREPEND "${PROJECT_SOURCE_DIR}/tests/${module}/")
  set_source_files_properties(${${module}_tests} PROPERTIES UNITY_GROUP tests)

  foreach(width IN ITEMS 32 64)
    set(target ${module}_warp_${width})
    add_executable(${target} EXCLUDE_FROM_ALL warp.cpp ${sources} ${${module}_tests})
    target_compile_definitions(${target} PRIVATE TERCET_EMULATED_WARP=${width})
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/${module}/include"
                                                 "${PROJECT_SOURCE_DIR}/${module}/src")
    target_link_libraries(${target} PRIVATE tercet_test_main Tercet::core Kokkos::kokkoskernels)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    tercet_set_build_options(${target})
    target_compile_options(${target} PRIVATE -O1)
    # One thread starts the warps in order, as a GPU does.
    add_custom_target(run_${target} COMMAND "${CMAKE_COMMAND}" -E env OMP_NUM_THREADS=1
                                            $<TARGET_FILE:${target}> "~[long]" VERBATIM)
    add_dependencies(gpu_schedules run_${target})
  endforeach()
endforeach()
