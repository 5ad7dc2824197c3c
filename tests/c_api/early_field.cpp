// SPDX-License-Identifier: BSD-3-Clause

// Starts Kokkos through libtercet_c.so before main does so through the drop-in, and leaves a field
// alive.

#include <tercet/tercet.h>

#include <cstdlib>

namespace {

const struct EarlyField {
  EarlyField() {
    const int dims[] = {2, 2, 2, 2};
    tercet_field* field = nullptr;
    if (tercet_field_create(dims, TERCET_DOUBLE, 4, TERCET_UKQCD, &field) != TERCET_SUCCESS) {
      std::exit(1);
    }
  }
} early_field;

} // namespace
