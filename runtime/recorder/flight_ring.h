#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "hookline/format/trace_reader.h"
#include "hookline/format/trace_writer.h"

namespace hookline::recorder {

// The recent blocks of a capture, in bounded memory, with all that a trace of them needs.
class FlightRing {
 public:
  void Add(format::Record record);
  // Their names can go once nothing in the ring is theirs.
  void NoteEnded(const format::Track& track);
  void NoteEnded(const format::Process& process);

  // Forgets what happened before this time, and more if memory requires.
  void KeepFrom(int64_t from_ns);

  // A whole trace of what is kept.
  void WriteTo(format::TraceWriter& writer) const;

 private:
  struct Entry {
    format::Record record;
    int64_t added_ns;  // Nothing in it is later.
    size_t bytes;
  };
  template <typename Record>
  struct Named {
    Record record;
    int64_t ended_ns = INT64_MAX;
  };

  format::Capture capture_;
  std::vector<format::Functions> functions_;
  std::map<format::ProcessId, Named<format::Process>> processes_;
  std::map<format::TrackId, Named<format::Track>> tracks_;
  std::vector<bool> was_on_;  // By function, before the first entry.
  std::deque<Entry> entries_;
  size_t bytes_ = 0;
  int64_t from_ns_ = 0;
};

}  // namespace hookline::recorder
