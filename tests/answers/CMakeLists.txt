# SPDX-License-Identifier: BSD-3-Clause

tercet_add_test(answers SOURCES answers_test.cpp RUNS_PROGRAM)
target_compile_definitions(test_answers PRIVATE TERCET_ANSWERS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
tercet_compile_as_one(test_answers)
