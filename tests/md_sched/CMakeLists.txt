tercet_add_test(md_sched SOURCES geometry_test.cpp order_test.cpp recorded_test.cpp)
tercet_add_test(md_files SOURCES structure_test.cpp)
tercet_add_test(md_program SOURCES program_test.cpp RUNS_PROGRAM)
tercet_add_test(
  md_lists
  SOURCES cell_test.cpp exclusion_test.cpp forces_test.cpp list_test.cpp systems_test.cpp
          threads_test.cpp
  LIBRARIES Tercet::md_sched)
set_target_properties(test_md_lists PROPERTIES UNITY_BUILD ${TERCET_UNITY_BUILD})
