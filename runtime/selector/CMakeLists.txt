hookline_library(selector SOURCES filter.cpp selector.cpp near_names.cpp PUBLIC hookline_support)
