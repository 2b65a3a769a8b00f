add_executable(zstd_floor EXCLUDE_FROM_ALL zstd_floor.c)
target_link_libraries(zstd_floor PRIVATE dep_zstd)
set_target_properties(zstd_floor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)
