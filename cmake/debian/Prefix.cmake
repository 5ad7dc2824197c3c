# SPDX-License-Identifier: BSD-3-Clause

# Unpacks Debian's binary packages into a private prefix. Needs no root and changes no system file.

if(EXISTS /etc/debian_version)
  cmake_host_system_information(RESULT tercet_distribution QUERY DISTRIB_ID)
  cmake_host_system_information(RESULT tercet_debian_suite QUERY DISTRIB_VERSION_CODENAME)
endif()

# The mirror from which this machine takes its own release.
function(tercet_debian_mirror out_mirror)
  execute_process(
    COMMAND apt-get indextargets --no-release-info --format "$(REPO_URI)"
            "Release: ${tercet_debian_suite}" "Component: main" "Identifier: Packages"
    OUTPUT_VARIABLE mirrors ERROR_QUIET)
  string(REGEX MATCH "^[^\n]+" mirror "${mirrors}")
  set(${out_mirror} "${mirror}" PARENT_SCOPE)
endfunction()

# Downloads packages of one suite into `folder`, through package lists of our own.
function(tercet_debian_download suite packages folder out_failure)
  tercet_debian_mirror(mirror)
  if(NOT mirror)
    set(${out_failure} "apt names no mirror for ${tercet_debian_suite}" PARENT_SCOPE)
    return()
  endif()
  set(apt "${TERCET_DEPENDENCY_DIR}/apt/${suite}")
  file(MAKE_DIRECTORY "${apt}/lists/partial" "${apt}/cache" "${apt}/empty" "${folder}")
  file(WRITE "${apt}/sources.list"
       "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror} ${suite} main\n")
  # The machine's hooks would act on its own cache; its proxy settings still apply.
  file(WRITE "${apt}/apt.conf"
       "#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n"
       "#clear APT::Update::Post-Invoke-Success;\n")
  set(apt_get
      apt-get -qq -c "${apt}/apt.conf" "-oDir::Etc::SourceList=${apt}/sources.list"
      "-oDir::Etc::SourceParts=${apt}/empty" "-oDir::State::Lists=${apt}/lists"
      "-oDir::Cache=${apt}/cache" -oDir::State::status=/dev/null -oAcquire::Languages=none
      -oAcquire::Retries=1 -oAcquire::http::Timeout=10)

  set(status 0)
  get_property(updated GLOBAL PROPERTY TERCET_UPDATED_SUITES)
  if(NOT suite IN_LIST updated)
    execute_process(COMMAND ${apt_get} --error-on=any update RESULT_VARIABLE status
                    OUTPUT_VARIABLE log ERROR_VARIABLE log)
    set_property(GLOBAL APPEND PROPERTY TERCET_UPDATED_SUITES ${suite})
  endif()
  if(status EQUAL 0)
    execute_process(COMMAND ${apt_get} download ${packages} WORKING_DIRECTORY "${folder}"
                    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  endif()
  if(NOT status EQUAL 0)
    set(${out_failure} "apt-get failed for ${suite}: ${log}" PARENT_SCOPE)
  endif()
endfunction()

# tercet_debian_prefix(<name> <out_prefix> <out_failure> SUITE <suite> PACKAGES <package>...
#                      [REPAIR <function>])
#
# Sets <out_prefix> to a folder that holds the packages' files, or to nothing on failure.
# REPAIR(<folder>) edits the files before any build can see them.
function(tercet_debian_prefix name out_prefix out_failure)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "SUITE;REPAIR" "PACKAGES")
  set(${out_prefix} "" PARENT_SCOPE)
  set(prefix "${TERCET_DEPENDENCY_DIR}/debian/${name}")
  file(LOCK "${TERCET_DEPENDENCY_DIR}/debian.lock" GUARD FUNCTION)
  if(NOT EXISTS "${prefix}")
    if(NOT tercet_distribution STREQUAL "debian")
      set(${out_failure} "this machine does not run Debian" PARENT_SCOPE)
      return()
    elseif(FETCHCONTENT_FULLY_DISCONNECTED)
      set(${out_failure} "not tried, as FETCHCONTENT_FULLY_DISCONNECTED is on" PARENT_SCOPE)
      return()
    endif()
    set(partial "${prefix}.partial")
    set(download_failure "")
    file(REMOVE_RECURSE "${partial}")
    tercet_debian_download(${arg_SUITE} "${arg_PACKAGES}" "${partial}" download_failure)
    if(download_failure)
      set(${out_failure} "${download_failure}" PARENT_SCOPE)
      return()
    endif()
    file(GLOB archives "${partial}/*.deb")
    foreach(archive IN LISTS archives)
      execute_process(COMMAND dpkg -x "${archive}" "${partial}" COMMAND_ERROR_IS_FATAL ANY)
    endforeach()
    file(REMOVE ${archives})
    if(arg_REPAIR)
      cmake_language(CALL ${arg_REPAIR} "${partial}")
    endif()
    file(RENAME "${partial}" "${prefix}")
  endif()
  set(${out_prefix} "${prefix}" PARENT_SCOPE)
endfunction()
