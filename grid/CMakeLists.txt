# Host code is compiled as one unit, since each file that includes Kokkos is slow to start.
set(host_sources
    src/basis.cpp
    src/checks.cpp
    src/find_tasks.cpp
    src/level_tables.cpp
    src/operators.cpp
    src/overlap.cpp
    src/partition.cpp
    src/plan.cpp
    src/product.cpp
    src/sharing.cpp
    src/shell_tables.cpp
    src/tabulate.cpp
    src/task_sorter.cpp)
tercet_add_module(grid SOURCES src/collocate.cpp src/integrate.cpp src/matrix_side.cpp
                               src/reference.cpp ${host_sources})
set_source_files_properties(${host_sources} PROPERTIES UNITY_GROUP host)
set_target_properties(tercet_grid PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD} UNITY_BUILD_MODE GROUP)

# Neither changes a result; without them sqrt and floor are not vectorised.
if(NOT tercet_gpu)
  target_compile_options(tercet_grid PRIVATE -fno-math-errno -fno-trapping-math)
endif()
