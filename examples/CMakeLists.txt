# tercet_add_example(<name> <module>) builds <name>.cpp. The tests run it, and expect status 0.
function(tercet_add_example name module)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE Tercet::${module})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  tercet_set_build_options(example_${name})
  if(TERCET_BUILD_TESTS)
    add_test(NAME "example: ${name}" COMMAND example_${name})
  endif()
endfunction()

tercet_add_example(01_collocate grid)
tercet_add_example(02_contract lattice)
tercet_add_example(03_order_computes md_sched)
