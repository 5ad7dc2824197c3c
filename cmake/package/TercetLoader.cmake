# The link options that start a program through the loader and runtime in the folder `libraries`.
function(tercet_loader_options libraries out_options)
  file(GLOB loader "${libraries}/ld-linux-*.so.*")
  set(options "LINKER:--dynamic-linker=${loader},--disable-new-dtags,-rpath,${libraries}")
  set(${out_options}
      "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${options}>"
      "LINKER:--allow-shlib-undefined"
      PARENT_SCOPE)
endfunction()
