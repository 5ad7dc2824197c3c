# SPDX-License-Identifier: BSD-3-Clause

tercet_add_test(grid SOURCES collocate_integrate/kernel_test.cpp collocate_integrate/property_test.cpp
                             plan/blocks_test.cpp plan/plan_test.cpp plan/square_matrix_test.cpp plan/threads_test.cpp
                             sample/sample_test.cpp)
set_target_properties(test_grid PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
