hookline_library(support SOURCES file.cpp PUBLIC fmt::fmt-header-only)
