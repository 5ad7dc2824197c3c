# SPDX-License-Identifier: BSD-3-Clause

# Defines libzip::zip. libzip's own package file is absent from some distributions, and in others
# stops the configuration unless its command-line tools are installed too.

find_path(libzip_include_dir zip.h NO_CACHE)
find_library(libzip_library zip NO_CACHE)
find_file(libzip_config_header zipconf.h HINTS "${libzip_include_dir}" NO_CACHE)
if(libzip_config_header)
  file(STRINGS "${libzip_config_header}" libzip_VERSION REGEX "define LIBZIP_VERSION ")
  string(REGEX MATCH "[0-9]+[0-9.]*" libzip_VERSION "${libzip_VERSION}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(libzip REQUIRED_VARS libzip_library libzip_include_dir
                                  VERSION_VAR libzip_VERSION)

if(libzip_FOUND AND NOT TARGET libzip::zip)
  add_library(libzip::zip UNKNOWN IMPORTED)
  set_target_properties(libzip::zip PROPERTIES IMPORTED_LOCATION "${libzip_library}"
                        INTERFACE_INCLUDE_DIRECTORIES "${libzip_include_dir}")
endif()
