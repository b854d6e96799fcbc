#pragma once

// The real hooks, compiled with the test's own flags and pointed at a mapping of its choice.

#include <cstdint>

#include "hookline/abi/buffers.h"
#include "hookline/abi/control.h"

namespace hookline::testing {

void ConnectHooks(abi::Control& control, abi::Buffers& buffers);

void LogEvent(uint32_t what, uint32_t frame);
void LogCounter(uint32_t flag_id, uint64_t key);

}  // namespace hookline::testing
