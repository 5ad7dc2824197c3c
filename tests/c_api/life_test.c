// SPDX-License-Identifier: BSD-3-Clause

/* A C program that knows nothing of Kokkos. Without an argument, it ends with a handle alive. */

#include <tercet/tercet.h>

#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(const char* what, bool holds) {
  if (!holds) {
    printf("expected that %s; the last error is '%s'\n", what, tercet_last_error());
    ++failures;
  }
}

static int create(tercet_field** field) {
  const int dims[4] = {2, 2, 2, 4};
  return tercet_field_create(dims, TERCET_HALF, 4, TERCET_UKQCD, field);
}

int main(int argc, char** argv) {
  (void)argv;
  tercet_field* field = NULL;
  expect("there is no error yet", strcmp(tercet_last_error(), "") == 0);
  expect("there is a version", strchr(tercet_version(), '.') != NULL);
  expect("a field is made", create(&field) == TERCET_SUCCESS);
  expect("it is freed", tercet_destroy(field) == TERCET_SUCCESS);
  expect("it is not freed twice", tercet_destroy(field) == TERCET_BAD_INPUT);
  expect("another is made", create(&field) == TERCET_SUCCESS);
  if (argc > 1) {
    expect("Kokkos ends", tercet_finalize() == TERCET_SUCCESS);
    expect("ending twice is harmless", tercet_finalize() == TERCET_SUCCESS);
    expect("a late free is harmless", tercet_destroy(field) == TERCET_SUCCESS);
    expect("a late call is refused", create(&field) == TERCET_BAD_INPUT);
    expect("the cause is named", strstr(tercet_last_error(), "finalised") != NULL);
  }
  return failures;
}
