hookline_library(selector SOURCES advice.cpp filter.cpp selector.cpp near_names.cpp PUBLIC hookline_support)
