hookline_library(viewer
  SOURCES
    access.cpp browser.cpp byte_range.cpp capture_site.cpp html_export.cpp live_site.cpp
    live_versions.cpp page.cpp server.cpp sources.cpp
  PUBLIC hookline_db hookline_recorder
  PRIVATE ${CMAKE_DL_LIBS} nlohmann_json::nlohmann_json)

# A module, since cpp-httplib brings OpenSSL and Brotli, whose loading would slow every command.
add_library(hookline_http MODULE http/listener.cpp)
target_include_directories(hookline_http PRIVATE include)
target_link_libraries(hookline_http PRIVATE hookline_support PkgConfig::httplib Threads::Threads)
set_target_properties(hookline_http PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS hookline_http LIBRARY DESTINATION lib)
add_dependencies(hookline_viewer hookline_http)
