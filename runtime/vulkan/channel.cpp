#include "channel.h"

#include <hookline.h>

#include <atomic>
#include <utility>

#include "hookline/abi/buffers.h"
#include "hookline/format/wire.h"

namespace hookline::vulkan {
namespace {

void SendMessage(abi::GpuMessage kind, const auto&... body) {
  std::string bytes;
  format::Serialize(kind, bytes);
  (format::Serialize(body, bytes), ...);
  std::vector<std::string> pieces(1);
  for (const char byte : bytes) {
    if (pieces.back().size() + 2 > abi::kMaxNoteTextBytes) pieces.emplace_back();
    const bool is_escaped = byte == 0 || byte == abi::kGpuEscape;
    if (is_escaped) pieces.back() += abi::kGpuEscape;
    pieces.back() += is_escaped ? static_cast<char>(byte + 1) : byte;
  }
  static std::atomic<uint64_t> messages;
  uint64_t key = ++messages << abi::kGpuPieceBits;
  for (const std::string& piece : pieces) {
    HOOKLINE_NOTE_(abi::kGpuPieceNote, "", key++, pieces.size(), piece.c_str());
  }
}

// A call that merely asks is no wait, and some programs ask in a tight loop.
bool Waits(const Call& call) {
  switch (call.command()) {
    case Command::vkWaitForFences:
      return call.As<args::vkWaitForFences>().timeout != 0;
    case Command::vkWaitSemaphores:
      return call.As<args::vkWaitSemaphores>().timeout != 0;
    case Command::vkGetQueryPoolResults:
      return (call.As<args::vkGetQueryPoolResults>().flags & VK_QUERY_RESULT_WAIT_BIT) != 0;
    default:
      return true;
  }
}

void Await(const Call& call, const std::function<void()>& pass_on) {
  const int64_t start_ns = NowNs();
  pass_on();
  HOOKLINE_NOTE_(abi::kGpuWaitNote, "", 0, NowNs() - start_ns,
                 kCommands[static_cast<size_t>(call.command())].name);
}

}  // namespace

void Send(const abi::GpuRuns& runs) {
  // With the longest names, this many fill half a message.
  constexpr size_t kMostEdges = 4096;
  abi::GpuRuns part = {runs.queue, runs.queue_name, runs.device, runs.clock};
  for (const abi::GpuEdge& edge : runs.edges) {
    part.edges.push_back(edge);
    if (part.edges.size() < kMostEdges) continue;
    SendMessage(abi::GpuMessage::kRuns, part);
    part.edges.clear();
  }
  part.runs = runs.runs;
  SendMessage(abi::GpuMessage::kRuns, part);
}

void Send(const format::GpuReport& report, abi::GpuPart part) {
  SendMessage(abi::GpuMessage::kReport, report, part);
}

void SendFrame(abi::GpuMessage kind, uint64_t frame) { SendMessage(kind, frame); }

void NoteSubmit(uint64_t submission, size_t command_buffers) {
  HOOKLINE_NOTE_(abi::kGpuSubmitNote, "", submission, command_buffers, "");
}

void NotePresent() { HOOKLINE_FRAME_MARK("present"); }

// A zone's name must be a literal.
#define ZONE_CASE(name)   \
  case Command::name: {   \
    HOOKLINE_ZONE(#name); \
    return pass_on();     \
  }
#define WAIT_CASE(name)                 \
  case Command::name: {                 \
    if (!Waits(call)) return pass_on(); \
    HOOKLINE_ZONE(#name);               \
    return Await(call, pass_on);        \
  }

void WithZone(const Call& call, const std::function<void()>& pass_on) {
  switch (call.command()) {
    ZONE_CASE(vkAllocateMemory)
    ZONE_CASE(vkCreateComputePipelines)
    ZONE_CASE(vkCreateGraphicsPipelines)
    ZONE_CASE(vkCreateRayTracingPipelinesKHR)
    ZONE_CASE(vkCreateSwapchainKHR)
    ZONE_CASE(vkQueueBindSparse)
    ZONE_CASE(vkQueueSubmit)
    ZONE_CASE(vkQueueSubmit2)
    WAIT_CASE(vkAcquireNextImage2KHR)
    WAIT_CASE(vkAcquireNextImageKHR)
    WAIT_CASE(vkDeviceWaitIdle)
    WAIT_CASE(vkGetQueryPoolResults)
    WAIT_CASE(vkQueuePresentKHR)
    WAIT_CASE(vkQueueWaitIdle)
    WAIT_CASE(vkWaitForFences)
    WAIT_CASE(vkWaitForPresentKHR)
    WAIT_CASE(vkWaitSemaphores)
    default:
      return pass_on();
  }
}

bool TakeFrameRequest() {
  static uint8_t last = 0;
  const uint8_t now =
      *HOOKLINE_SITE_(HOOKLINE_GPU_REQUEST_NOTE, HOOKLINE_TRAIT_MANUAL | HOOKLINE_TRAIT_NOTE, 0);
  return now > 1 && std::exchange(last, now) != now;
}

}  // namespace hookline::vulkan
