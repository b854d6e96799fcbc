hookline_library(selector SOURCES selector.cpp near_names.cpp PUBLIC hookline_support)
