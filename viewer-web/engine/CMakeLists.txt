# SQLite, zstd and the reading half of trace-db, as one WebAssembly module. A project of its own,
# because it has another compiler and target.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_CXX_COMPILER_TARGET wasm32-wasi)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(HooklineEngine LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-mbulk-memory -mnontrapping-fptoint)
add_compile_definitions(NDEBUG)
get_filename_component(root ../.. ABSOLUTE)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

add_custom_command(OUTPUT ${generated}/sqlite3.c ${generated}/sqlite3.h
  COMMAND env -u CC -u CFLAGS -u MAKEFLAGS sh -c
    "\"$0/configure\" --disable-tcl && make sqlite3.c" ${SQLITE_SOURCE} > amalgamation.log
  WORKING_DIRECTORY ${generated} COMMENT "Making SQLite's amalgamation" VERBATIM)
add_library(sqlite OBJECT ${generated}/sqlite3.c)
target_compile_options(sqlite PRIVATE -Os -w)
target_compile_definitions(sqlite PRIVATE SQLITE_OS_OTHER SQLITE_THREADSAFE=0 SQLITE_TEMP_STORE=3
  SQLITE_OMIT_LOAD_EXTENSION SQLITE_OMIT_WAL SQLITE_OMIT_LOCALTIME SQLITE_DEFAULT_MEMSTATUS=0
  SQLITE_ENABLE_MATH_FUNCTIONS LONGDOUBLE_TYPE=double)

file(GLOB zstd_sources ${ZSTD_SOURCE}/lib/common/*.c ${ZSTD_SOURCE}/lib/decompress/*.c)
add_library(zstd OBJECT ${zstd_sources})
target_compile_options(zstd PRIVATE -O2 -w)

# The host's include folder has headers that must not be seen, so only these are linked in.
foreach(folder IN ITEMS ${FMT_HEADERS} ${JSON_HEADERS} ${ROBIN_MAP_HEADERS})
  get_filename_component(name ${folder} NAME)
  file(CREATE_LINK ${folder} ${generated}/${name} SYMBOLIC)
endforeach()

include(${root}/trace-db/Layers.cmake)
set(shared_sources ${db_core_sources} ${db_store_sources} ${db_analysis_sources})
list(FILTER shared_sources EXCLUDE REGEX "/(concurrently|regression)\\.cpp$")
foreach(name IN ITEMS format/compression format/heap_stream
    selector/advice selector/near_names selector/regex_cost selector/selector
    support/brief_name support/formatting)
  list(APPEND shared_sources ${root}/runtime/${name}.cpp)
endforeach()

add_executable(engine.wasm files.cpp platform.cpp requests.cpp ${shared_sources}
  ${generated}/sqlite3.h)
# Most of each file's time would go to the same headers.
set_target_properties(engine.wasm PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(files.cpp platform.cpp requests.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(engine.wasm PRIVATE sqlite zstd)
target_include_directories(engine.wasm PRIVATE ${SCHEMA_HEADERS} ${root}/trace-db
  ${root}/trace-db/include ${root}/trace-db/core/include ${root}/runtime/format/include
  ${root}/runtime/selector/include ${root}/runtime/support/include)
target_include_directories(engine.wasm SYSTEM PRIVATE ${generated} ${ZSTD_SOURCE}/lib)
target_compile_definitions(engine.wasm PRIVATE FMT_HEADER_ONLY FMT_USE_LONG_DOUBLE=0
  _LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE)
# This libc++ cannot unwind. See `__cxa_throw` in platform.cpp.
target_compile_options(engine.wasm PRIVATE -O2 -fexceptions -fignore-exceptions
  -Wall -Wextra -Wno-missing-field-initializers)
# With the stack first, an overflow traps instead of overwriting data.
target_link_options(engine.wasm PRIVATE -mexec-model=reactor
  LINKER:--stack-first,-z,stack-size=4194304,--max-memory=1073741824,--strip-all)
