#include "hookline/support/system_path.h"

#include <gtest/gtest.h>

namespace hookline {
namespace {

TEST(SystemPath, IsOfTheSystemOrAToolchain) {
  for (const char* path : {"/usr/include/stdio.h", "/usr/local/include/fmt/core.h",
                           "/lib64/ld-linux-x86-64.so.2", "/usr/lib/x86_64-linux-gnu/libc.so.6",
                           "/opt/llvm/include/c++/v1/vector", "/sysroot/usr/include/math.h"}) {
    EXPECT_TRUE(IsSystemPath(path)) << path;
  }
  for (const char* path : {"/library/game.cpp", "/home/me/lib/a.cpp",
                           "/home/me/stage/usr/lib/libgame.so", "include/a.h", ""}) {
    EXPECT_FALSE(IsSystemPath(path)) << path;
  }
}

}  // namespace
}  // namespace hookline
