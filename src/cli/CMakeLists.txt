add_layer()
add_executable(flockprof main.c)
target_link_libraries(flockprof PRIVATE cli)
