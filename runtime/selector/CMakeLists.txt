hookline_library(selector
  SOURCES advice.cpp filter.cpp near_names.cpp regex_cost.cpp selector.cpp
  PUBLIC hookline_support)
