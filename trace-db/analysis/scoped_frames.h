#pragma once

#include <cstdint>
#include <vector>

#include "hookline/db/scope.h"

namespace hookline::db {

struct ScopedFrame {
  int64_t id;
  core::Window window;
};

// The frames that the scope chooses, or all if it chooses none, in order of id. Its threads and
// times are not applied. Throws `Error` if there would be none.
std::vector<ScopedFrame> FramesOf(const Database& database, const Scope& scope);

// They stay in order of id.
void KeepSlowest(std::vector<ScopedFrame>& frames, int64_t count);

// `windows` are as `WindowsOf` gives them.
bool InScope(const std::vector<core::Window>& windows, uint32_t thread_id, int64_t ts);

}  // namespace hookline::db
