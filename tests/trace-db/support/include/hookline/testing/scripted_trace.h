#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/db/database.h"
#include "hookline/format/trace_writer.h"
#include "hookline/support/error.h"
#include "hookline/testing/scratch_dir.h"

namespace hookline::testing {

// Writes `run.hlt` in a folder of its own. Functions and tracks are declared at their first use.
class ScriptedTrace {
 public:
  explicit ScriptedTrace(format::FrameMode mode = format::FrameMode::kNone,
                         const std::string& frame_selector = "", bool is_excerpt = false);

  // One block of events, such as "0 main{ 10 update{ 30 } 50 }": a number sets the time in
  // nanoseconds, `name{` enters a function, and `}` leaves the innermost.
  void Block(format::TrackId track, const std::string& script);
  // A block from `start_ns` on, in whose script `+N` lets N microseconds pass.
  void Steps(format::TrackId track, int64_t start_ns, const std::string& script);
  // As `Block`, but the block cannot be read.
  void DamagedBlock(format::TrackId track, const std::string& script);
  // A call of `name` for each duration, one after the other.
  void Calls(format::TrackId track, const std::string& name, const std::vector<int64_t>& durs);
  void EndTrack(format::TrackId track, int64_t ts_ns);

  void Write(const auto& record) { writer_.Write(record); }
  // Spoils the block that was written last.
  void DamageLast() { damaged_offsets_.push_back(writer_.size_bytes() - 1); }
  format::FunctionId Declare(const std::string& name, bool has_unguarded_copies = false);

  // Each completes the file, with or without its `CaptureEnd`, and returns its path.
  std::string End();
  std::string Cut();

  [[nodiscard]] const ScratchDir& dir() const { return dir_; }

 private:
  struct Track {
    std::vector<format::OpenZone> stack;
    int64_t now_ns = 0;
  };

  ScratchDir dir_;
  format::TraceWriter writer_;
  std::map<std::string, format::FunctionId> functions_;
  std::map<format::TrackId, Track> tracks_;
  std::vector<uint64_t> damaged_offsets_;
  int64_t latest_ns_ = 0;
};

// A string for each row, with a space between values and `-` for NULL.
std::vector<std::string> LinesOf(const std::function<bool(std::vector<db::Value>&)>& next_row);
std::vector<std::string> Select(const db::Database& database, std::string_view sql);

// The message of the `Error` that `action` throws.
std::string ErrorOf(auto action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace hookline::testing
