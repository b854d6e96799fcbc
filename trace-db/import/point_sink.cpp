#include "import/point_sink.h"

#include <bit>
#include <optional>

#include "import/bulk_insert.h"

namespace hookline::db {

bool PointSink::Add(const format::Note& note, format::ProcessId process) {
  const bool is_counter = note.kind == format::NoteKind::kCounter;
  if (!is_counter && note.kind != format::NoteKind::kFlow) return false;
  const Point point = {note.ts_ns, ++serial_, note.value_bits, note.key, names_.IdOf(note.name),
                       note.track};
  is_counter ? counts_.Add(point) : steps_.Add({point, process});
  return true;
}

void PointSink::Finish(const std::function<void()>& now_and_then) {
  BulkInsert counters(connection_, "counter");
  counts_.Drain(now_and_then, [&](const Point& count) {
    counters.Add(names_.NameOf(count.name), count.thread_id, count.ts,
                 std::bit_cast<double>(count.value));
  });
  counters.Flush();

  Sorter<Point> numbered(connection_);
  std::optional<Step> last;
  steps_.Drain(now_and_then, [&](Step step) {
    step.point.value = last && last->Flow() == step.Flow() ? last->point.value + 1 : 1;
    numbered.Add(step.point);
    last = step;
  });
  BulkInsert flows(connection_, "flow");
  numbered.Drain(now_and_then, [&](const Point& step) {
    flows.Add(names_.NameOf(step.name), step.key, step.value, step.thread_id, step.ts);
  });
  flows.Flush();
}

}  // namespace hookline::db
