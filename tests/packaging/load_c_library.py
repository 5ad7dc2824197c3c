# SPDX-License-Identifier: BSD-3-Clause

"""Loads the C library that the argument names into this interpreter, and makes a field with it."""

import ctypes
import sys

library = ctypes.CDLL(sys.argv[1])
library.tercet_last_error.restype = ctypes.c_char_p
DOUBLE, SPINS, UKQCD = 0, 4, 1

field = ctypes.c_void_p()
dims = (ctypes.c_int * 4)(2, 2, 2, 2)
assert library.tercet_field_create(dims, DOUBLE, SPINS, UKQCD, ctypes.byref(field)) == 0
assert field.value is not None

# An exception passes from the module to the C interface, within Python's process.
dims[0] = -2
assert library.tercet_field_create(dims, DOUBLE, SPINS, UKQCD, ctypes.byref(field)) != 0
assert b"-2" in library.tercet_last_error()
print("Python has loaded", sys.argv[1])
