add_subdirectory(core)

file(READ schema.sql schema_sql)
file(READ import/derive.sql derive_sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS schema.sql import/derive.sql)
configure_file(schema_sql.h.in schema_sql.h @ONLY)

hookline_library(db
  SOURCES
    database.cpp file_kind.cpp open.cpp rows.cpp schema_check.cpp sqlite.cpp summary.cpp
    import/build_database.cpp import/chunk_encoder.cpp import/chunk_sink.cpp
    import/duration_histograms.cpp import/note_sink.cpp
    import/frame_refusal.cpp import/frame_sink.cpp import/function_table.cpp import/import.cpp
    import/importer.cpp import/pairer.cpp import/pending_file.cpp import/read_ahead.cpp
    import/statistics_sink.cpp import/thread_table.cpp import/track_follower.cpp
    import/call_tree_sink.cpp import/frame_writer.cpp import/interval_sink.cpp
    import/lock_sink.cpp import/note_names.cpp import/temporary.cpp upgrade.cpp
    analysis/blame_waits.cpp analysis/blame_other_threads.cpp analysis/cause_text.cpp
    analysis/diff.cpp analysis/duration_views.cpp analysis/frames_view.cpp analysis/functions.cpp
    analysis/problems.cpp analysis/profiler.cpp analysis/resource_views.cpp analysis/scope.cpp
    analysis/series.cpp analysis/tree_views.cpp analysis/views.cpp analysis/why.cpp
    check/baseline_file.cpp check/check.cpp check/check_file.cpp check/finding_text.cpp
    check/measurement.cpp check/plan.cpp check/run.cpp check/small_profile.cpp
    analysis/frame_source.cpp
    zone/longest_first.cpp zone/window_reader.cpp
    zone/chunk_cache.cpp zone/zone_plan.cpp zone/zone_scan.cpp zone/zone_table.cpp
  PUBLIC hookline_core hookline_format
  PRIVATE hookline_selector SQLite::SQLite3 PkgConfig::xxhash PkgConfig::zstd Threads::Threads
    nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_include_directories(hookline_db PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(hookline_db PRIVATE HOOKLINE_VERSION="${PROJECT_VERSION}")

add_subdirectory(chrome)
add_subdirectory(excerpt)
add_subdirectory(export)
if(NOT SKBUILD)
  add_subdirectory(extension)
endif()
