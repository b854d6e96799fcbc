hookline_library(testing SOURCES child.cpp scratch_dir.cpp PUBLIC hookline_support GTest::gmock)
