tercet_add_test(modules SOURCES life_cycle_test.cpp LIBRARIES Tercet::tercet)
target_compile_options(test_modules PRIVATE -O1)
