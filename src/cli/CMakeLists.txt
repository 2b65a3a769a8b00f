add_layer()
add_executable(flockprof main.c)
target_link_libraries(flockprof PRIVATE cli)

# PATtools' commands also answer to their own names.
foreach(name pat2csv pat2dot patmat)
    add_custom_command(TARGET flockprof POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E create_symlink flockprof $<TARGET_FILE_DIR:flockprof>/${name})
endforeach()
target_link_options(flockprof PRIVATE LINKER:--as-needed) # see io/lazy_library.h
