# share/hookline/viewer.html: the whole site in one file.
set(fetched ${PROJECT_SOURCE_DIR}/build/sources)
set(HOOKLINE_SQLITE_SOURCE ${fetched}/sqlite3 CACHE PATH "SQLite's source tree")
set(HOOKLINE_ZSTD_SOURCE ${fetched}/zstd CACHE PATH "zstd's source tree")
find_program(APT_GET apt-get)
if(APT_GET AND HOOKLINE_SQLITE_SOURCE STREQUAL ${fetched}/sqlite3)
  execute_process(WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND bash -ec
    ". scripts/output.sh && . scripts/workloads.sh && fetch_viewer_sources")
endif()
if(NOT EXISTS ${HOOKLINE_SQLITE_SOURCE}/configure OR NOT EXISTS ${HOOKLINE_ZSTD_SOURCE}/lib/zstd.h)
  message(FATAL_ERROR " The viewer needs the source trees of SQLite and zstd, and apt-get could not"
    " fetch them.\n Unpack them, and set HOOKLINE_SQLITE_SOURCE and HOOKLINE_ZSTD_SOURCE; or set"
    " HOOKLINE_BUILD_VIEWER=OFF.\n CMake takes each as -DNAME=VALUE, and pip as"
    " -Ccmake.define.NAME=VALUE.")
endif()
find_path(FMT_HEADERS format.h PATH_SUFFIXES fmt REQUIRED)
find_path(JSON_HEADERS json_fwd.hpp PATH_SUFFIXES nlohmann REQUIRED)

include(ExternalProject)
set(engine ${CMAKE_CURRENT_BINARY_DIR}/engine/engine.wasm)
ExternalProject_Add(hookline_engine
  SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/engine BINARY_DIR engine
  CMAKE_ARGS --log-level=NOTICE
    -DCMAKE_C_COMPILER=${HOOKLINE_WASM_PROGRAMS}/clang
    -DCMAKE_CXX_COMPILER=${HOOKLINE_WASM_PROGRAMS}/clang++
    -DSQLITE_SOURCE=${HOOKLINE_SQLITE_SOURCE} -DZSTD_SOURCE=${HOOKLINE_ZSTD_SOURCE}
    -DFMT_HEADERS=${FMT_HEADERS} -DJSON_HEADERS=${JSON_HEADERS}
    -DROBIN_MAP_HEADERS=${ROBIN_MAP_INCLUDE_DIR}/tsl
    -DSCHEMA_HEADERS=${PROJECT_BINARY_DIR}/trace-db
  BUILD_ALWAYS TRUE BUILD_BYPRODUCTS ${engine} INSTALL_COMMAND "")

set(packages ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${packages} DEPENDS package-lock.json
  COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Installing the viewer's npm packages")

set(page ${PROJECT_BINARY_DIR}/share/hookline/viewer.html)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT ${page} DEPENDS ${engine} ${packages} ${page_sources} index.html vite.config.ts
  COMMAND ${CMAKE_COMMAND} -E env HOOKLINE_ENGINE=${engine} ${NPM} exec --no -- vite build
    --logLevel warn --outDir ${CMAKE_CURRENT_BINARY_DIR}/site
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_BINARY_DIR}/site/index.html ${page}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Building the viewer")
add_custom_target(hookline_page ALL DEPENDS ${page})
add_dependencies(hookline_page hookline_engine)
install(FILES ${page} DESTINATION share/hookline)
