# SPDX-License-Identifier: BSD-3-Clause

tercet_add_module(grid)
tercet_add_unit(grid collocate src/collocate/collocate.cpp)
tercet_add_unit(grid integrate src/integrate/integrate.cpp)
tercet_add_unit(grid matrix src/matrix/matrix_side.cpp)
tercet_add_unit(grid reference src/reference/reference.cpp)
tercet_add_unit(grid sample src/matrix/square_matrix.cpp src/sample/box.cpp src/sample/sample.cpp)
tercet_add_unit(
  grid plan
  src/basis/basis.cpp
  src/basis/overlap.cpp
  src/basis/reflection.cpp
  src/collocate/cpu_pencils.cpp
  src/collocate/gpu_lists.cpp
  src/distributed/sharing.cpp
  src/integrate/gpu_groups.cpp
  src/matrix/operators.cpp
  src/plan/checks.cpp
  src/plan/find_tasks.cpp
  src/plan/level_tables.cpp
  src/plan/plan.cpp
  src/plan/product.cpp
  src/plan/shell_tables.cpp
  src/plan/tabulate.cpp
  src/plan/task_sorter.cpp)

# Neither changes a result; without them sqrt and floor are not vectorised.
if(NOT tercet_gpu)
  target_compile_options(tercet_grid PRIVATE -fno-math-errno -fno-trapping-math)
endif()
