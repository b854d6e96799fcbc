#include "import/interval_sink.h"

#include <bit>

#include "import/frame_writer.h"
#include "loss_reasons.h"

namespace hookline::db {

using enum format::NoteKind;

bool IntervalSink::Add(const format::Note& note, format::ProcessId process) {
  const format::NoteKind start_kind = note.kind == kFrameEnd  ? kFrameBegin
                                      : note.kind == kSpanEnd ? kSpanBegin
                                      : note.kind == kFree    ? kAlloc
                                                              : note.kind;
  const bool is_frame = start_kind == kFrameMark || start_kind == kFrameBegin;
  if (!is_frame && start_kind != kSpanBegin && start_kind != kAlloc) return false;
  const bool is_start = note.kind == start_kind;
  events_.Add({note.ts_ns, note.key, ++serial_, std::bit_cast<double>(note.value_bits), process,
               names_.IdOf(note.name, is_frame && is_start), note.track, start_kind, is_start});
  return true;
}

void IntervalSink::Pair(const std::function<void()>& now_and_then, Sorter<Interval>& intervals) {
  std::optional<Event> open;
  events_.Drain(now_and_then, [&](const Event& event) {
    if (open && open->Series() == event.Series() &&
        (!event.is_start || event.start_kind == kFrameMark)) {
      intervals.Add({*open, event.ts, event.value, event.thread_id});
    } else if (open) {
      intervals.Add({*open});
    }
    open = event.is_start ? std::optional(event) : std::nullopt;
  });
  if (open) intervals.Add({*open});
}

void IntervalSink::Finish(const std::function<void()>& now_and_then) {
  if (serial_ == 0) return;
  Sorter<Interval> intervals(connection_);
  Pair(now_and_then, intervals);

  Statement capture(
      connection_,
      "SELECT frame_mode = 'marked', frame_selector, ts + dur, zone_cost_ps FROM capture");
  capture.Step();
  const uint32_t main_frame_name = capture.Int(0) != 0 ? names_.IdOf(capture.Text(1)) : 0;
  FrameWriter frames(connection_, capture.Int(3));
  // A frame over lost events may really be several.
  LostTime lost(connection_, "SELECT 0, ts, dur + 1 FROM loss WHERE " + LossHasSql(kLosesNotes));
  BulkInsert spans(connection_, "async_span");
  BulkInsert allocations(connection_, "allocation");
  BulkInsert marked_frames(connection_, "marked_frame");
  Statement select_cut(connection_, "SELECT ts FROM cut_short WHERE thread_id = ?");
  // What follows the last mark is the program's shutdown, unless the thread was stopped in a zone.
  const auto lasted_until = [&](const Event& start) -> std::optional<int64_t> {
    if (start.start_kind == kFrameBegin) return std::max(start.ts, capture.Int(2));
    const int64_t ts = select_cut.Bind(start.thread_id).Step() ? select_cut.Int(0) : start.ts;
    return ts > start.ts && !lost.Meets(0, start.ts, ts) ? std::optional(ts) : std::nullopt;
  };

  intervals.Drain(now_and_then, [&](const Interval& interval) {
    const Event& start = interval.start;
    const std::string& name = names_.NameOf(start.name);
    const bool has_end = interval.end_ts >= 0;
    const auto if_ended = [has_end](int64_t value) {
      return has_end ? std::optional(value) : std::nullopt;
    };
    const int64_t dur = has_end ? interval.end_ts - start.ts : 0;
    if (start.start_kind == kSpanBegin) {
      spans.Add(name, start.key, start.thread_id, if_ended(interval.end_thread_id), start.ts,
                if_ended(dur));
    } else if (start.start_kind == kAlloc) {
      allocations.Add(name, start.key, start.value, start.thread_id, start.ts,
                      if_ended(interval.end_thread_id), if_ended(interval.end_ts));
    } else if (!has_end) {
      if (const std::optional<int64_t> ts = lasted_until(start))
        frames.AddUnfinished(name, start.thread_id, start.ts, *ts - start.ts, std::nullopt);
    } else if (!lost.Meets(0, start.ts, interval.end_ts)) {
      std::optional<double> zones;
      if (start.thread_id == interval.end_thread_id) zones = interval.end_value - start.value;
      marked_frames.Add(name, start.key, start.thread_id, interval.end_thread_id, start.ts, dur,
                        frames.OverheadDur(dur, zones));
      if (start.name == main_frame_name)
        frames.Add(name, start.thread_id, start.ts, dur, std::nullopt, zones);
    }
  });
  for (BulkInsert* rows : {&spans, &allocations, &marked_frames}) rows->Flush();
  frames.Finish();
}

}  // namespace hookline::db
