#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "hookline/format/trace_reader.h"
#include "hookline/format/trace_writer.h"
#include "memory/heap_past.h"
#include "output/ring_rules.h"

namespace hookline::recorder {

// The recent blocks of a capture, in bounded memory, with all that a trace of them needs.
// Copies share their blocks.
class FlightRing {
 public:
  explicit FlightRing(uint64_t most_zones) : most_zones_(most_zones) {}

  // These four name what the others are about, which `RingRule` governs.
  void Add(const format::Capture& capture) { capture_ = capture; }
  void Add(const format::Functions& block);
  void Add(const format::Process& process) { processes_[process.id].record = process; }
  void Add(const format::Track& track) { tracks_[track.id].record = track; }
  void Add(format::Record record);
  // Their names can go once nothing in the ring is theirs.
  void NoteEnded(const format::Track& track);
  void NoteEnded(const format::Process& process);

  // Forgets what happened before this time, and more if memory or `most_zones` requires.
  void KeepFrom(int64_t from_ns);

  // A whole trace of what is kept.
  void WriteTo(format::TraceWriter& writer, int64_t end_ns) const;

  // A copy that knows only the functions with zones in it, and those marked here by id.
  [[nodiscard]] FlightRing WithOnlyCalledOr(std::vector<bool> is_kept) const;

 private:
  struct Entry {
    std::shared_ptr<const format::Record> record;
    int64_t added_ns;  // Nothing in it is later.
    size_t bytes;
    uint64_t zones;
  };
  template <typename Record>
  struct Named {
    Record record;
    int64_t ended_ns = INT64_MAX;
  };
  struct Queue {
    std::deque<Entry> entries;
    size_t bytes = 0;
    uint64_t zones = 0;

    void Push(Entry entry);
    void Pop();
  };

  void WriteNames(format::TraceWriter& writer, const Excerpt& excerpt, bool is_excerpt) const;

  uint64_t most_zones_;
  std::vector<bool> is_kept_;  // By function; empty for all.
  format::Capture capture_;
  std::vector<std::shared_ptr<const format::Functions>> functions_;
  HeapPast heap_past_;
  std::map<format::ProcessId, Named<format::Process>> processes_;
  std::map<format::TrackId, Named<format::Track>> tracks_;
  std::vector<bool> was_on_;  // By function, before the first entry.
  Queue lasting_;
  Queue recent_;
  Queue kernel_;
  int64_t kernel_from_ns_ = 0;
  int64_t from_ns_ = 0;
};

}  // namespace hookline::recorder
