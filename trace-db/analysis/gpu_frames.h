#pragma once

#include <span>
#include <vector>

#include "analysis/series.h"
#include "hookline/db/gpu.h"

namespace hookline::db {

// The rows of `thread` that are queues.
std::vector<uint32_t> GpuQueues(const Connection& connection);

GpuBounds BoundsOf(const Connection& connection, std::span<const Sample> frames);

// Where and when what these frames submitted ran.
std::vector<core::Window> GpuWindowsOf(const Connection& connection,
                                       std::span<const Sample> frames);

}  // namespace hookline::db
