include(Layers.cmake)
add_subdirectory(core)

file(READ schema.sql schema_sql)
file(READ zone/zone.sql zone_sql)
file(READ import/derive.sql derive_sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  schema.sql zone/zone.sql import/derive.sql)
configure_file(schema_sql.h.in schema_sql.h @ONLY)

# `hookline_db_LAYER`, which may call only the given layers and libraries. Front ends link them all,
# so each is also linked alone, where a call that goes the wrong way is an undefined symbol.
function(hookline_db_layer layer)
  set(target hookline_db_${layer})
  set(libraries ${ARGN} SQLite::SQLite3)
  hookline_library(db_${layer} SOURCES ${db_${layer}_sources}
    PUBLIC hookline_core hookline_format PRIVATE ${libraries})
  target_include_directories(${target} PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${target} PRIVATE HOOKLINE_VERSION="${PROJECT_VERSION}")
  if(NOT HOOKLINE_SANITIZE)
    add_library(${target}_alone MODULE $<TARGET_OBJECTS:${target}>)
    set_target_properties(${target}_alone PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(${target}_alone PRIVATE hookline_core hookline_format ${libraries})
    target_link_options(${target}_alone PRIVATE LINKER:-z,defs)
  endif()
endfunction()

hookline_db_layer(store)
hookline_db_layer(analysis hookline_db_store hookline_selector Threads::Threads)
hookline_db_layer(import hookline_db_analysis hookline_selector PkgConfig::xxhash PkgConfig::zstd
  Threads::Threads)
hookline_db_layer(open hookline_db_import ZLIB::ZLIB nlohmann_json::nlohmann_json)
hookline_db_layer(export hookline_db_open ZLIB::ZLIB nlohmann_json::nlohmann_json)
target_include_directories(hookline_db_export SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
hookline_db_layer(check hookline_db_open hookline_selector nlohmann_json::nlohmann_json
  PkgConfig::xxhash tomlplusplus::tomlplusplus)
hookline_db_layer(results hookline_db_check)

add_library(hookline_db INTERFACE)
target_link_libraries(hookline_db INTERFACE hookline_db_results hookline_db_export)

add_subdirectory(extension)
