# SPDX-License-Identifier: BSD-3-Clause

tercet_add_test(md_sched SOURCES decomposition/geometry_test.cpp neighbours/neighbours_test.cpp
                                 order/order_test.cpp order/recorded_test.cpp)
tercet_add_test(
  md_lists
  SOURCES forces/engine_test.cpp
          forces/forces_test.cpp
          forces/functor_test.cpp
          forces/streaming_test.cpp
          forces/systems_test.cpp
          forces/threads_test.cpp
          pair_list/cell_test.cpp
          pair_list/exclusion_test.cpp
          pair_list/list_test.cpp
  LIBRARIES Tercet::md_sched)
set_target_properties(test_md_sched test_md_lists PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
