// A second, compact copy of a long `frame` table, which reads twenty times as fast as its rows.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "sqlite.h"

namespace hookline::db {

struct FrameRow {
  int64_t id = 0;
  int64_t ts = 0;
  int64_t dur = 0;
  int64_t zone_id = 0;
  int64_t thread_id = 0;
  int64_t overhead_dur = -1;  // If it is unknown.
};

// Fills `frame_chunk`, if there are enough frames to need it. Call it once `frame` is complete.
void PackFrames(const Connection& connection);

// All frames in order of id, some at a time.
void ForEachFrameBatch(const Connection& connection,
                       const std::function<void(std::span<const FrameRow>)>& visit);

// Enough room for the packed ones, found without reading them.
size_t AboutPackedFrames(const Connection& connection);

// The frames before this one were settling.
int64_t FirstSettledFrameId(const Connection& connection);

}  // namespace hookline::db
