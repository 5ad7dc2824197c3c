# SPDX-License-Identifier: BSD-3-Clause

tercet_add_test(core SOURCES core_test.cpp radix_sort_test.cpp)
