#pragma once

// Reports wait here, since a large one sent at once would overflow the memory that the recorder
// reads. Those of hangs go first.

#include <chrono>

#include "hookline/format/gpu_records.h"

namespace hookline::vulkan {

inline constexpr auto kRound = std::chrono::milliseconds(25);

// Sends only how many items there are, so that the recorder can tell if the rest never come.
void Post(format::GpuReport report);
// Sends one round's share, if the recorder has read the last. False if it sent nothing.
bool SendSomePosted();
// Takes as many rounds as it needs, unless the recorder is stuck.
void SendAllPosted();

}  // namespace hookline::vulkan
