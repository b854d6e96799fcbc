#pragma once

#include <map>
#include <string>
#include <vector>

#include "capture_state.h"

namespace hookline::recorder {

// Unwinds the copies of their stacks that one process's threads send ahead of some notes. The
// copies go no further than this.
class NoteUnwinder {
 public:
  NoteUnwinder(const format::Process& process, CaptureState& capture)
      : process_(process), capture_(capture) {}

  // Call it while the process waits, since it may have ended by the time its notes are read.
  void ReadMappings();

  void BeginCopy(format::TrackId track, std::string_view registers);
  void ExtendCopy(format::TrackId track, uint64_t address, std::string_view bytes);
  // Of the track's latest copy; empty if that was dropped.
  stacks::Stack TakeStack(format::TrackId track);

  void Add(format::NoteStack item);
  void Flush();

 private:
  struct Copy {
    stacks::Registers registers;
    std::string bytes;
  };

  const format::Process& process_;
  CaptureState& capture_;
  stacks::Stacks::Space code_;
  int64_t mappings_read_ns_ = 0;
  // A signal handler may send one while its thread is sending another.
  std::map<format::TrackId, std::vector<Copy>> copies_;
  format::NoteStacks unwritten_;
};

}  // namespace hookline::recorder
