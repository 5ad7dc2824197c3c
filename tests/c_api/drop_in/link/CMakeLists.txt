# SPDX-License-Identifier: BSD-3-Clause

# Tercet::cp2k replaces a shared library's functions, also if it is named last and unused libraries
# are dropped.
add_library(cp2k_stand_in SHARED library.c)
add_executable(test_drop_in_link main.c)
target_link_options(test_drop_in_link PRIVATE LINKER:--as-needed)
target_link_libraries(test_drop_in_link PRIVATE cp2k_stand_in Tercet::cp2k)
add_test(NAME "grid: linking the drop-in is enough" COMMAND test_drop_in_link)
