tercet_add_test(md_sched SOURCES geometry_test.cpp order_test.cpp recorded_test.cpp)
tercet_add_test(md_files SOURCES structure_test.cpp)
tercet_add_test(md_program SOURCES program_test.cpp RUNS_PROGRAM)
