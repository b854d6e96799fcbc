#pragma once

// What the Vulkan layer and the recorder say to each other.

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace hookline::abi {

// The layer's settings, which are environment variables.
inline constexpr const char* kGpuFramesVariable = "HOOKLINE_GPU_FRAMES";  // Numbers, with commas.
inline constexpr const char* kGpuDrawsVariable = "HOOKLINE_GPU_DRAWS";
inline constexpr const char* kGpuBreadcrumbsVariable = "HOOKLINE_GPU_BREADCRUMBS";
inline constexpr const char* kGpuTimeoutVariable = "HOOKLINE_GPU_TIMEOUT_NS";

inline constexpr std::string_view kGpuLayerFile = "libVkLayer_hookline.so";

// The recorder asks for a frame by changing the flag of the note of this name, among values over 1.
#define HOOKLINE_GPU_REQUEST_NOTE "GPU frame request"

// The kinds of note. The first two are stored as they are.
inline constexpr uint32_t kGpuSubmitNote = 32;
inline constexpr uint32_t kGpuWaitNote = 33;
// A piece of a message. Its key is the message's number, shifted, plus its own index; its value is
// how many pieces there are.
inline constexpr uint32_t kGpuPieceNote = 110;
inline constexpr int kGpuPieceBits = 10;

// A note's text ends at a 0, so a 0 or this byte is sent as this byte and then itself plus one.
inline constexpr char kGpuEscape = 1;

// A message is one of these, and then what its comment names.
enum class GpuMessage : uint8_t {
  kRuns,           // `GpuRuns`
  kReport,         // `format::GpuReport` and `GpuPart`
  kFrameWanted,    // The frame's number, as a `uint64_t`
  kFrameCaptured,  // The same
};

// Where a message's items lie among all those of one report and submission.
struct GpuPart {
  uint64_t first_item = 0;
  uint64_t item_total = 0;
  static auto Fields(auto& r) { return std::tie(r.first_item, r.item_total); }
};

struct GpuEdge {
  std::string name;       // Of the zone that begins; empty ends the innermost.
  int64_t ts_ns = 0;      // 0 for a zone that ran untimed, which has no end.
  bool is_piece = false;  // The zone is untimed, or only a part of its label or render pass.
  static auto Fields(auto& r) { return std::tie(r.name, r.ts_ns, r.is_piece); }
};

struct GpuRun {
  uint64_t submission = 0;
  int64_t start_ns = 0;  // If it was not timed: when it was seen to have ended.
  int64_t duration_ns = 0;
  bool is_timed = false;
  static auto Fields(auto& r) {
    return std::tie(r.submission, r.start_ns, r.duration_ns, r.is_timed);
  }
};

// What one queue has finished since its last message.
struct GpuRuns {
  uint32_t queue = 0;  // Within the process.
  std::string queue_name;
  std::string device;
  std::string clock;  // "calibrated", "estimated" or "none".
  std::vector<GpuRun> runs;
  std::vector<GpuEdge> edges;
  static auto Fields(auto& r) {
    return std::tie(r.queue, r.queue_name, r.device, r.clock, r.runs, r.edges);
  }
};

}  // namespace hookline::abi
