#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "capture_state.h"
#include "hookline/abi/heap.h"
#include "hookline/format/heap_stream.h"
#include "memory/live_blocks.h"

namespace hookline::recorder {

// Turns the notes of one process's preloaded library into heap events.
class HeapFollower {
 public:
  HeapFollower(const format::Process& process, CaptureState& capture)
      : process_(process), capture_(capture) {}

  // Each thread's come in order of time.
  void Add(uint64_t ticks, format::TrackId track, const abi::Note& fields, std::string_view text);
  // Once every thread has been read up to the same time: one may free what another allocated.
  void EndRound(const TickScale& scale);
  void Flush();

 private:
  struct Note {
    uint64_t ticks;
    uint64_t key;
    uint64_t bytes;
    uint64_t text;  // A stack's key, or an index of `texts_`.
    format::TrackId track;
    abi::HeapNote kind;
  };

  void MergeRuns();
  void Follow(const Note& note, int64_t ts_ns);
  void Allocate(const Note& note, int64_t ts_ns);
  void EndResize(const Note& note, int64_t ts_ns);
  void Free(const std::optional<LiveBlock>& block, int64_t ts_ns);
  format::HeapSiteId SiteOf(uint64_t key);
  void DefineStack(uint64_t key, std::string_view text);
  void NoteStart(abi::HeapReach reach);

  const format::Process& process_;
  CaptureState& capture_;

  // Of this round.
  std::vector<Note> notes_;
  std::vector<Note> merged_;
  std::vector<size_t> run_ends_;
  std::vector<std::string> texts_;

  stacks::Stacks::Space code_;
  std::unordered_map<uint64_t, format::HeapSiteId> sites_;             // By the program's key.
  std::vector<std::pair<uint64_t, format::HeapSiteId>> recent_sites_;  // A cache of those.
  format::HeapSites unwritten_sites_;
  LiveBlocks live_;
  int64_t last_ns_ = 0;
  std::unordered_map<format::TrackId, LiveBlock> resizing_;
  std::optional<format::HeapEncoder> encoder_;  // Made once the process has its id.
};

}  // namespace hookline::recorder
