hookline_library(support
  SOURCES
    brief_name.cpp duration.cpp file.cpp formatting.cpp numbers.cpp pending_file.cpp safe_text.cpp
  PUBLIC fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(hookline_support SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
