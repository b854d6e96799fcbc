#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/format/trace_reader.h"
#include "hookline/format/zone_stream.h"
#include "hookline/testing/scratch_dir.h"
#include "recorder.h"

namespace hookline::testing {

// What a trace holds, for tests of the recorder that need no database.
struct Recording {
  std::map<format::TrackId, format::Track> tracks;
  std::map<format::TrackId, format::ZoneEvents> events;
  std::map<format::TrackId, std::vector<format::Note>> notes;
  std::vector<format::Loss> losses;  // Other than stalls.
  std::vector<std::string> messages;
};

// A real recorder in this process, and the shared memory of a program for it to record. The
// program has the zones "a" and "b", which are functions 1 and 2, and a note named "note".
class FakeProgram {
 public:
  explicit FakeProgram(recorder::Options options = EverythingOn());

  static recorder::Options EverythingOn();

  // These three do what the hooks would, in a way that a test can bend.
  abi::ThreadSlot& StartThread();
  // Drops the event if the pool is empty.
  void Log(abi::ThreadSlot& slot, uint32_t what, uint32_t frame, uint64_t ticks,
           std::string_view extra = "");
  void Note(abi::ThreadSlot& slot, abi::Note note, uint64_t ticks, std::string_view text = "");

  void Step() { recorder_->Step(); }
  // Throws if the recorder has written anything that cannot be read.
  Recording Finish();

  [[nodiscard]] uint32_t FlagOf(const std::string& name) const { return flags_.at(name); }
  [[nodiscard]] uint64_t Ticks() const { return abi::ReadClock(buffers_->clock); }
  [[nodiscard]] abi::Control& control() const { return control_.As<abi::Control>(); }
  [[nodiscard]] const recorder::Segment& lobby() const { return *lobby_; }
  // The recorder's own mapping, since ThreadSanitizer takes a second one for other memory.
  [[nodiscard]] abi::Buffers& buffers() const { return *buffers_; }

 private:
  void AddSampleModule();
  bool TurnPage(abi::ThreadSlot& slot);

  ScratchDir dir_;
  std::vector<std::string> messages_;
  recorder::Options options_;
  recorder::Segment control_;
  std::map<std::string, uint32_t> flags_;
  std::optional<recorder::Recorder> recorder_;
  std::optional<recorder::Segment> lobby_;
  abi::Buffers* buffers_ = nullptr;
  uint32_t started_threads_ = 0;
};

}  // namespace hookline::testing
