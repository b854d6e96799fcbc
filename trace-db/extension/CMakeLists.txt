# The store, with its `zone`, compiled again to call whichever SQLite loads them.
add_library(hookline_sqlite MODULE extension.cpp ${db_store_sources})
target_compile_options(hookline_sqlite PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/host_sqlite.h)
target_compile_definitions(hookline_sqlite PRIVATE HOOKLINE_VERSION="${PROJECT_VERSION}")
target_include_directories(hookline_sqlite PRIVATE
  .. ../include ${CMAKE_CURRENT_BINARY_DIR}/.. ${SQLite3_INCLUDE_DIRS})
target_link_libraries(hookline_sqlite PRIVATE hookline_core hookline_format)
# A call that bypassed the host's SQLite must fail here, not at run time.
target_link_options(hookline_sqlite PRIVATE LINKER:-z,defs)

# Not in lib/hookline, whose contents decide the flag and so when users' programs are rebuilt.
set_target_properties(hookline_sqlite PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS hookline_sqlite LIBRARY DESTINATION lib)
