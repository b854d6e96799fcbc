#pragma once

// What processes use, their heaps, and the call stacks of notes.

#include "hookline/format/system_records.h"

namespace hookline::format {

// What a process used in `duration_ns` from `ts_ns`.
struct Usage {
  ProcessId process = 0;
  int64_t ts_ns = 0;
  int64_t duration_ns = 0;
  int64_t rss_bytes = 0;  // At the end.
  int64_t minor_faults = 0;
  int64_t major_faults = 0;
  int64_t cpu_ns = 0;
  static auto Fields(auto& r) {
    return std::tie(r.process, r.ts_ns, r.duration_ns, r.rss_bytes, r.minor_faults, r.major_faults,
                    r.cpu_ns);
  }
};

struct Usages {
  static constexpr BlockType kType = BlockType::kUsages;
  std::vector<Usage> items;
  static auto Fields(auto& r) { return std::tie(r.items); }
};

// The note is a message or an allocation, which `Notes` has too, or else an empty `kZoneText`.
struct NoteStack {
  Note note;
  std::vector<LocationId> stack;  // Outermost first.
  static auto Fields(auto& r) { return std::tie(r.note, r.stack); }
};

struct NoteStacks {
  static constexpr BlockType kType = BlockType::kNoteStacks;
  std::vector<NoteStack> items;
  static auto Fields(auto& r) { return std::tie(r.items); }
};

using HeapSiteId = uint32_t;

// A call stack that allocates.
struct HeapSite {
  HeapSiteId id = 0;
  std::vector<LocationId> stack;  // Outermost first.
  static auto Fields(auto& r) { return std::tie(r.id, r.stack); }
};

struct HeapSites {
  static constexpr BlockType kType = BlockType::kHeapSites;
  std::vector<HeapSite> items;
  static auto Fields(auto& r) { return std::tie(r.items); }
};

// A run of what happened to one process's heap, in order of time. heap_stream.h reads and writes
// it.
struct HeapEvents {
  static constexpr BlockType kType = BlockType::kHeapEvents;
  ProcessId process = 0;
  int64_t ts_ns = 0;  // Of the first event.
  int64_t duration_ns = 0;
  uint32_t event_count = 0;
  std::string codes;
  std::string times;
  static auto Fields(auto& r) {
    return std::tie(r.process, r.ts_ns, r.duration_ns, r.event_count, r.codes, r.times);
  }
};

}  // namespace hookline::format
