#include "import/note_sink.h"

#include <bit>
#include <string_view>
#include <utility>

namespace hookline::db {
namespace {

std::optional<std::string_view> NameOf(format::NoteKind kind) {
  using enum format::NoteKind;
  if (kind == kZoneText) return "zone_text";
  if (kind == kZoneValue) return "zone_value";
  if (kind == kMessage) return "message";
  if (kind == kGpuSubmit) return "gpu_submit";
  if (kind == kGpuWait) return "gpu_wait";
  if (kind == kGpuRun) return "gpu_run";
  return std::nullopt;
}

}  // namespace

NoteSink::NoteSink(const Connection& connection, ThreadTable& threads)
    : threads_(threads),
      names_(connection),
      intervals_(connection, names_),
      locks_(connection, names_),
      points_(connection, names_),
      others_(connection, "note"),
      select_process_(connection, "SELECT process_id FROM thread WHERE id = ?") {}

void NoteSink::Add(const format::Notes& record) {
  std::optional<format::TrackId> track;
  format::ProcessId process = 0;
  for (const format::Note& note : record.notes) {
    if (std::exchange(track, note.track) != note.track) {
      threads_.Admit(note.track);
      for (select_process_.Bind(note.track); select_process_.Step();)
        process = select_process_.Int(0);
    }
    if (intervals_.Add(note, process) || locks_.Add(note, process) || points_.Add(note, process) ||
        !NameOf(note.kind))
      continue;
    others_.Add(NameOf(note.kind), note.track, note.ts_ns, note.name,
                static_cast<int64_t>(note.key), std::bit_cast<double>(note.value_bits), note.text);
  }
}

void NoteSink::Finish(const std::function<void()>& now_and_then) {
  intervals_.Finish(now_and_then);
  locks_.Finish(now_and_then);
  points_.Finish(now_and_then);
  others_.Flush();
}

}  // namespace hookline::db
