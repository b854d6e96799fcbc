hookline_library(support
  SOURCES brief_name.cpp duration.cpp file.cpp formatting.cpp numbers.cpp safe_text.cpp
  PUBLIC fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json)
