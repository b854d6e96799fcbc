#pragma once

// A GPU's work in depth: a captured frame, or a hang. docs/trace-format.md is the specification.

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "hookline/format/records.h"

namespace hookline::format {

// The module of the functions that stand for a GPU's zones, and how their names begin.
inline constexpr const char* kGpuModule = "gpu";
inline constexpr const char* kGpuPrefix = "GPU/";

enum class GpuItemKind : uint8_t {
  kCall,    // Made by the program, on the CPU.
  kObject,  // A pipeline or descriptor set that the commands use.
  // The rest ran on a queue.
  kSubmit,
  kCommandBuffer,
  kLabel,
  kRenderPass,
  kDraw,
  kDispatch,
  kBarrier,
  kState,
  kOther,
};

enum class GpuProgress : uint8_t { kCompleted, kInFlight, kNotBegun };

// A draw's pipeline statistics are, in order: vertices and primitives put in, vertex shader
// invocations, primitives into and out of clipping, and fragment shader invocations.
inline constexpr size_t kGpuStatistics = 6;

struct GpuItem {
  GpuItemKind kind = GpuItemKind::kCall;
  uint32_t depth = 0;
  std::string name;
  std::string parameters;  // JSON.
  std::string result;      // Of a call; an object's type.
  uint32_t tid = 0;        // Of a call.
  int64_t cpu_ns = 0;      // What the driver took over the call.
  int64_t start_ns = 0;    // 0 if it was not timed.
  int64_t duration_ns = 0;
  std::string pipeline;
  std::string shaders;
  std::vector<uint64_t> statistics;
  GpuProgress progress = GpuProgress::kCompleted;
  static auto Fields(auto& r) {
    return std::tie(r.kind, r.depth, r.name, r.parameters, r.result, r.tid, r.cpu_ns, r.start_ns,
                    r.duration_ns, r.pipeline, r.shaders, r.statistics, r.progress);
  }
};

enum class GpuReportKind : uint8_t { kFrame, kTimeout, kDeviceLost };

// A part of a report. Those with the same `submission` continue one tree, parents first.
struct GpuReport {
  static constexpr BlockType kType = BlockType::kGpuReport;
  ProcessId process = 0;
  uint32_t id = 0;  // Within the process.
  GpuReportKind kind = GpuReportKind::kFrame;
  int64_t ts_ns = 0;
  int64_t duration_ns = 0;  // Of the frame, in the part with its calls; or without progress.
  uint64_t submission = 0;  // 0 for calls.
  std::vector<GpuItem> items;
  static auto Fields(auto& r) {
    return std::tie(r.process, r.id, r.kind, r.ts_ns, r.duration_ns, r.submission, r.items);
  }
};

}  // namespace hookline::format
