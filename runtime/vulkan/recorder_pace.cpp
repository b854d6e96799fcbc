#include "recorder_pace.h"

#include "../hooks/kernel.h"
#include "../hooks/process_state.h"

namespace hookline::vulkan {
namespace {

// Of the runtime that hookline.h puts in the layer. Null until a recorder has been sent something.
const abi::Buffers* SharedBuffers() {
  const hooks::ProcessState* process = __hookline_module.process;
  return process != nullptr ? process->now->buffers.load() : nullptr;
}

}  // namespace

void RecorderPace::NoteSent() {
  if (const abi::Buffers* buffers = SharedBuffers()) heartbeat_at_send_ = buffers->heartbeat.load();
}

// The round that was under way may have missed it. And while hooks are paused, notes are dropped.
bool RecorderPace::HasCaughtUp() const {
  const abi::Buffers* buffers = SharedBuffers();
  return buffers == nullptr ||
         (buffers->heartbeat - heartbeat_at_send_ >= 2 && buffers->paused_at_ticks == 0) ||
         !hooks::SegmentExists(__hookline_module.process->now->control->lobby);
}

}  // namespace hookline::vulkan
