add_executable(zstd_floor EXCLUDE_FROM_ALL zstd_floor.c)
target_link_libraries(zstd_floor PRIVATE dep_zstd)
set_target_properties(zstd_floor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)

add_library(handler_timer MODULE EXCLUDE_FROM_ALL jvm/handler_timer.c)
target_link_libraries(handler_timer PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(handler_timer PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench/jvm)
