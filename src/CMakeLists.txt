add_subdirectory(io)
add_subdirectory(c_api)
add_subdirectory(cli)
