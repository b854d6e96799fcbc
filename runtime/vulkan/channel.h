#pragma once

// All that the layer tells the recorder. It travels as a program's own notes do.

#include <cstdint>
#include <functional>

#include "call.h"
#include "hookline/abi/gpu.h"
#include "hookline/format/gpu_records.h"

namespace hookline::vulkan {

void Send(const abi::GpuRuns& runs);
void Send(const format::GpuReport& report, abi::GpuPart part);
void SendFrame(abi::GpuMessage kind, uint64_t frame);

void NoteSubmit(uint64_t submission, size_t command_buffers);
void NotePresent();

// Runs `pass_on`, within a zone if the call is one that may take long, and notes a wait.
void WithZone(const Call& call, const std::function<void()>& pass_on);

// True once for each `hookline ctl PID gpu-frame`. Not for two threads at a time.
bool TakeFrameRequest();

}  // namespace hookline::vulkan
