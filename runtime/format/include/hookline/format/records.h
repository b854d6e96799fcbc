#pragma once

// What the blocks of a trace hold. docs/trace-format.md is the specification.

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace hookline::format {

inline constexpr uint32_t kVersion = 2;

// Ids of each kind count up from 1 within a trace; 0 means "none".
using ProcessId = uint32_t;
using TrackId = uint32_t;
using FunctionId = uint32_t;

// Times are nanoseconds of CLOCK_MONOTONIC. Zones are rounded to about the cost of reading the
// clock, since finer digits are noise that does not compress.
inline constexpr int64_t kTimeUnitNs = 10;

inline constexpr uint32_t kMaxFunctions = 1U << 22;
inline constexpr uint32_t kMaxDepth = 1U << 18;
inline constexpr uint32_t kMaxBlockEvents = 1U << 20;
inline constexpr uint32_t kMaxBlockBytes = 1U << 23;

enum class BlockType : uint8_t {
  kCapture = 1,
  kProcess,
  kTrack,
  kFunctions,
  kSwitch,
  kZones,
  kLoss,
  kTrackEnd,
  kCaptureEnd,
  kNotes,
  kLocations,
  kDisassembly,
  kSamples,
  kThreadStates,
  kGpuReport = 32,
  kUsages = 48,
  kNoteStacks,
  kHeapSites,
  kHeapEvents,
  kProbeCosts = 56,
};

enum class FrameMode : uint8_t { kNone, kCall, kBetweenCalls };

// The first block.
struct Capture {
  static constexpr BlockType kType = BlockType::kCapture;
  int64_t start_ns = 0;
  int64_t unix_time_ns = 0;  // The wall clock at `start_ns`.
  std::string clock;         // What the hooks read: "tsc", "cntvct" or "monotonic".
  FrameMode frame_mode = FrameMode::kNone;
  std::string frame_selector;
  uint32_t zone_cost_ps = 0;  // About what recording one zone adds to the program's time.
  // A flight recorder's piece, which begins in mid-run: at `start_ns`, with zones already open.
  bool is_excerpt = false;
  static auto Fields(auto& r) {
    return std::tie(r.start_ns, r.unix_time_ns, r.clock, r.frame_mode, r.frame_selector,
                    r.zone_cost_ps, r.is_excerpt);
  }
};

struct Process {
  static constexpr BlockType kType = BlockType::kProcess;
  ProcessId id = 0;
  uint32_t pid = 0;
  std::string name;
  std::string cmdline;
  static auto Fields(auto& r) { return std::tie(r.id, r.pid, r.name, r.cmdline); }
};

enum class TrackKind : uint8_t { kThread, kFiber, kGpuQueue };

// A line of nested zones. Written before its first zones, and again when it is renamed.
struct Track {
  static constexpr BlockType kType = BlockType::kTrack;
  TrackId id = 0;
  TrackKind kind = TrackKind::kThread;
  ProcessId process = 0;
  uint32_t tid = 0;
  std::string name;
  static auto Fields(auto& r) { return std::tie(r.id, r.kind, r.process, r.tid, r.name); }
};

struct Function {
  FunctionId id = 0;
  std::string name;
  std::string symbol;
  std::string file;
  uint32_t line = 0;
  std::string module;
  bool has_unguarded_copies = false;  // Inlined somewhere, so that some calls leave no zone.
  std::string groups;                 // Names, with commas between them.
  uint32_t rgb = 0;                   // A manual zone's colour; 0 for none.
  static auto Fields(auto& r) {
    return std::tie(r.id, r.name, r.symbol, r.file, r.line, r.module, r.has_unguarded_copies,
                    r.groups, r.rgb);
  }
};

// Written before any block that uses these ids. A function that appears again replaces its entry.
struct Functions {
  static constexpr BlockType kType = BlockType::kFunctions;
  std::vector<Function> functions;
  static auto Fields(auto& r) { return std::tie(r.functions); }
};

// These functions are on, or off, in `process` from `ts_ns`. Each function of a module gets one
// when the recorder first sees the module.
struct Switch {
  static constexpr BlockType kType = BlockType::kSwitch;
  ProcessId process = 0;
  int64_t ts_ns = 0;
  bool enabled = false;
  std::vector<FunctionId> functions;
  bool by_budget = false;
  static auto Fields(auto& r) {
    return std::tie(r.process, r.ts_ns, r.enabled, r.functions, r.by_budget);
  }
};

struct OpenZone {
  FunctionId function = 0;
  int64_t start_ns = 0;
  static auto Fields(auto& r) { return std::tie(r.function, r.start_ns); }
  bool operator==(const OpenZone&) const = default;
};

// A run of one track's entries and exits, readable without any other zone block. A zone that an
// earlier block left open and that `open_zones` lacks has lost its exit.
struct Zones {
  static constexpr BlockType kType = BlockType::kZones;
  TrackId track = 0;
  int64_t base_ns = 0;
  std::vector<OpenZone> open_zones;  // At `base_ns`, outermost first.
  uint32_t event_count = 0;
  std::string codes;   // zstd of varints: a function id enters it, 0 leaves the innermost zone.
  std::string deltas;  // zstd of varints: time since the previous event, in `kTimeUnitNs`.
  static auto Fields(auto& r) {
    return std::tie(r.track, r.base_ns, r.open_zones, r.event_count, r.codes, r.deltas);
  }
};

enum class NoteKind : uint8_t {
  kZoneText,
  kZoneValue,
  kFrameMark,
  kFrameBegin,
  kFrameEnd,
  kSpanBegin,
  kSpanEnd,
  kFlow,
  kCounter,
  kMessage,
  kLockWait,
  kLockHeld,
  kLockRelease,
  kAlloc,
  kFree,
  // The Vulkan layer's.
  kGpuSubmit = 32,
  kGpuWait,
  kGpuRun,
};

// Something that the program said through hookline.h. A note on a zone has that zone's start as its
// time, and the zone's function as its key. A frame's notes have as value their track's zones so
// far.
struct Note {
  NoteKind kind = NoteKind::kMessage;
  TrackId track = 0;
  int64_t ts_ns = 0;
  std::string name;
  uint64_t key = 0;
  uint64_t value_bits = 0;  // Of a `double`.
  std::string text;
  static auto Fields(auto& r) {
    return std::tie(r.kind, r.track, r.ts_ns, r.name, r.key, r.value_bits, r.text);
  }
};

struct Notes {
  static constexpr BlockType kType = BlockType::kNotes;
  std::vector<Note> notes;
  static auto Fields(auto& r) { return std::tie(r.notes); }
};

enum class LossReason : uint8_t {
  kDropped,        // The buffers were full and the recorder did not answer.
  kStall,          // The thread waited for a buffer. No event is missing.
  kStackSwitch,    // The thread changed stacks unannounced, so some zones ended early.
  kTooDeep,        // Calls nested beyond `kMaxDepth`.
  kUnnamedModule,  // A module's file could not be read, so its functions stayed off.
  kPaused,         // The program switched its hooks off until the recorder answered again.
  kUnfollowed,     // A child process ran instrumented code that was not recorded.
  kBackwards,      // The clock stepped, so some events have a neighbour's time.
  // These four are for traces converted from other formats.
  kCut,
  kDamaged,
  kUnpaired,
  kOverlap,
  // These two concern samples and thread states alone.
  kKernelDropped,
  kKernelPaused,
};

struct Loss {
  static constexpr BlockType kType = BlockType::kLoss;
  TrackId track = 0;  // 0 when no one track is to blame.
  int64_t ts_ns = 0;
  int64_t duration_ns = 0;
  uint64_t events = 0;
  LossReason reason = LossReason::kDropped;
  static auto Fields(auto& r) {
    return std::tie(r.track, r.ts_ns, r.duration_ns, r.events, r.reason);
  }
};

// The track's open zones end here, unfinished: the thread died, the capture stopped, or events
// were dropped. Only after the last of these can more zones follow.
struct TrackEnd {
  static constexpr BlockType kType = BlockType::kTrackEnd;
  TrackId track = 0;
  int64_t ts_ns = 0;
  static auto Fields(auto& r) { return std::tie(r.track, r.ts_ns); }
};

// The last block. A trace without it was cut.
struct CaptureEnd {
  static constexpr BlockType kType = BlockType::kCaptureEnd;
  int64_t ts_ns = 0;
  static auto Fields(auto& r) { return std::tie(r.ts_ns); }
};

}  // namespace hookline::format
