#include "chrome/note_sorter.h"

#include <map>
#include <tuple>
#include <vector>

#include "hookline/support/error.h"

namespace hookline::db::chrome {
namespace {

using format::NoteKind;

const Connection* WithNoteTables(const Connection& scratch) {
  scratch.Execute(R"(
    CREATE TABLE note (kind, track, ts, name, key, value_bits, text);
    CREATE TABLE span_edge (kind, track, ts, name, key, process, category);
    CREATE TABLE loss (track, ts, dur, events, reason))");
  return &scratch;
}

// From the five columns that `note` and `span_edge` share.
format::Note NoteOf(const Statement& row) {
  return {.kind = static_cast<NoteKind>(row.Int(0)),
          .track = static_cast<format::TrackId>(row.Int(1)),
          .ts_ns = row.Int(2),
          .name = row.Text(3),
          .key = static_cast<uint64_t>(row.Int(4))};
}

}  // namespace

NoteSorter::NoteSorter(const Connection& scratch)
    : scratch_(*WithNoteTables(scratch)),
      insert_note_(scratch, "INSERT INTO note VALUES (?, ?, ?, ?, ?, ?, ?)"),
      insert_edge_(scratch, "INSERT INTO span_edge VALUES (?, ?, ?, ?, ?, ?, ?)"),
      insert_loss_(scratch, "INSERT INTO loss VALUES (?, ?, ?, ?, ?)") {}

void NoteSorter::Add(const format::Note& note) {
  insert_note_.Run(static_cast<int>(note.kind), note.track, note.ts_ns, note.name, note.key,
                   note.value_bits, note.text);
}

void NoteSorter::AddEdge(const format::Note& note, format::ProcessId process,
                         std::string_view category) {
  insert_edge_.Run(static_cast<int>(note.kind), note.track, note.ts_ns, note.name, note.key,
                   process, std::hash<std::string_view>()(category));
}

void NoteSorter::Add(const format::Loss& loss) {
  insert_loss_.Run(loss.track, loss.ts_ns, loss.duration_ns, loss.events,
                   static_cast<int>(loss.reason));
}

// In Chrome's format spans with one name and id nest, as Clang's `Source` spans do. In a trace they
// follow each other, so each that begins inside another gets a key of its own.
void NoteSorter::PairEdges() {
  std::tuple<int64_t, std::string, uint64_t> group;
  std::map<int64_t, std::vector<uint64_t>> open_keys;  // By category.
  size_t open_count = 0;
  uint64_t made_up_key = uint64_t{1} << 62;
  for (Statement row(scratch_, "SELECT * FROM span_edge ORDER BY process, name, key, ts, rowid");
       row.Step();) {
    format::Note note = NoteOf(row);
    if (std::tuple current(row.Int(5), note.name, note.key); current != group) {
      group = std::move(current);
      open_keys.clear();
      open_count = 0;
    }
    const auto keys = open_keys.try_emplace(row.Int(6)).first;
    if (note.kind == NoteKind::kSpanBegin || note.kind == NoteKind::kFrameBegin) {
      if (open_count == format::kMaxDepth) {
        Fail("{} has more than {} open spans with one name and id", scratch_.shown_path(),
             format::kMaxDepth);
      }
      if (open_count++ > 0) note.key = ++made_up_key;
      keys->second.push_back(note.key);
      Add(note);
    } else if (keys->second.empty()) {
      Add(format::Loss{note.track, note.ts_ns, 0, 1, format::LossReason::kUnpaired});
    } else {
      note.key = keys->second.back();
      keys->second.pop_back();
      --open_count;
      Add(note);
    }
    if (keys->second.empty()) open_keys.erase(keys);
  }
}

void NoteSorter::WriteTo(format::TraceWriter& writer, int64_t shift_ns) {
  PairEdges();
  // Few enough that the longest texts still fit in a block.
  constexpr size_t kNotesPerBlock = 256;
  format::Notes block;
  for (Statement row(scratch_, "SELECT * FROM note"); row.Step();) {
    format::Note& note = block.notes.emplace_back(NoteOf(row));
    note.ts_ns += shift_ns;
    note.value_bits = row.Int(5);
    note.text = row.Text(6);
    if (block.notes.size() == kNotesPerBlock) writer.Write(std::exchange(block, {}));
  }
  writer.Write(block);
  for (Statement row(scratch_, "SELECT * FROM loss"); row.Step();) {
    writer.Write(format::Loss{.track = static_cast<format::TrackId>(row.Int(0)),
                              .ts_ns = row.Int(1) + shift_ns,
                              .duration_ns = row.Int(2),
                              .events = static_cast<uint64_t>(row.Int(3)),
                              .reason = static_cast<format::LossReason>(row.Int(4))});
  }
}

}  // namespace hookline::db::chrome
