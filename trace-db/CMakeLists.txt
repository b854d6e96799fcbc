add_subdirectory(core)

file(READ schema.sql schema_sql)
file(READ import/derive.sql derive_sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS schema.sql import/derive.sql)
configure_file(schema_sql.h.in schema_sql.h @ONLY)

file(GLOB sources CONFIGURE_DEPENDS
  *.cpp analysis/*.cpp check/*.cpp gpu/*.cpp import/*.cpp results/*.cpp timeline/*.cpp zone/*.cpp)
hookline_library(db
  SOURCES ${sources}
  PUBLIC hookline_core hookline_format
  PRIVATE hookline_selector SQLite::SQLite3 PkgConfig::xxhash PkgConfig::zstd Threads::Threads
    nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_include_directories(hookline_db PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(hookline_db PRIVATE HOOKLINE_VERSION="${PROJECT_VERSION}")

add_subdirectory(chrome)
add_subdirectory(excerpt)
add_subdirectory(export)
add_subdirectory(extension)
