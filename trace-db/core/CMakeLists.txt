# Columns in, rows out: no I/O, threads or exceptions, so that it also compiles to WebAssembly.
hookline_library(core SOURCES ${db_core_sources})
target_include_directories(hookline_core PRIVATE ${PROJECT_SOURCE_DIR}/runtime/format/include)
target_compile_options(hookline_core PRIVATE -fno-exceptions)
target_include_directories(hookline_core SYSTEM PUBLIC ${ROBIN_MAP_INCLUDE_DIR})
