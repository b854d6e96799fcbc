#include "import/note_sink.h"

#include <array>
#include <bit>
#include <string_view>

namespace hookline::db {
namespace {

// In the order of `format::NoteKind`.
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"zone_text", "zone_value", "frame_mark", "frame_begin", "frame_end", "span_begin", "span_end",
     "flow", "counter", "message", "lock_wait", "lock_held", "lock_release", "alloc", "free"});

}  // namespace

NoteSink::NoteSink(const Connection& connection, ThreadTable& threads)
    : connection_(connection),
      threads_(threads),
      insert_(connection, "INSERT INTO note VALUES (?, ?, ?, ?, ?, ?, ?)") {}

void NoteSink::Add(const format::Notes& record) {
  format::TrackId admitted = 0;
  for (const format::Note& note : record.notes) {
    const auto kind = static_cast<size_t>(note.kind);
    if (kind >= kKindNames.size()) continue;
    if (note.track != admitted) threads_.Admit(admitted = note.track);
    insert_.Run(kKindNames[kind], note.track, note.ts_ns, note.name, static_cast<int64_t>(note.key),
                std::bit_cast<double>(note.value_bits), note.text);
  }
}

std::optional<std::string> NoteSink::ChooseFrameName(
    const std::optional<Selector>& selector) const {
  Statement names(connection_, R"(
    SELECT name FROM note WHERE kind IN ('frame_mark', 'frame_begin')
    GROUP BY name ORDER BY count(*) DESC, name)");
  while (names.Step()) {
    if (!selector || selector->Matches(names.Text(0), "", "", "")) return names.Text(0);
  }
  return std::nullopt;
}

}  // namespace hookline::db
