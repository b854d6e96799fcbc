#include "import/importer.h"

#include <algorithm>
#include <type_traits>

#include "hookline/support/error.h"
#include "import/frame_mode.h"
#include "import/frame_refusal.h"

namespace hookline::db {

Importer::Importer(const Connection& connection, const FrameRule& requested_frames)
    : connection_(connection),
      functions_(connection),
      threads_(connection),
      losses_(connection),
      chunks_(connection),
      summaries_(connection),
      statistics_(connection, functions_),
      frames_(connection),
      notes_(connection, threads_),
      pairer_(functions_,
              [this](const ZoneBatch& batch) {
                chunks_.Add(batch);
                summaries_.Add(batch);
                statistics_.Add(batch);
                call_tree_.Add(batch);
                frames_.Add(batch);
              }),
      follower_(pairer_, threads_, losses_),
      frames_requested_(requested_frames.mode != format::FrameMode::kNone) {
  if (frames_requested_) UseFrameRule(requested_frames);
}

void Importer::UseFrameRule(const FrameRule& rule) {
  frame_rule_ = rule;
  functions_.MarkFrames(frame_selector_.emplace(rule.selector));
  frames_.set_mode(rule.mode);
}

void Importer::Add(DecodedRecord& decoded) {
  const auto route = [&]<typename Record>(Record& record) {
    if constexpr (std::is_same_v<Record, format::Zones>) {
      this->Add(record, decoded.events);
    } else {
      this->Add(record);
    }
  };
  std::visit(route, decoded.record);
}

void Importer::Add(const format::Capture& capture) {
  if (capture_) return;
  capture_ = capture;
  const int64_t start_ns = NoteTime(capture.start_ns);
  if (capture.is_excerpt) follower_.StartExcerpt(start_ns);
  if (frames_requested_ || !StoredNameOf(capture.frame_mode)) return;
  try {
    UseFrameRule({.mode = capture.frame_mode, .selector = capture.frame_selector});
  } catch (const Error& error) {
    frame_problem_ = error.what();
  }
}

void Importer::Add(const format::Zones& block, format::ZoneEvents& events) {
  NoteTime(block.base_ns);
  if (!events.times_ns.empty()) NoteTime(events.times_ns.back());
  follower_.Add(block, events);
}

void Importer::Add(const format::ProbeCosts& costs) {
  Statement insert(connection_, "REPLACE INTO probe VALUES (?, ?)");
  const int64_t zone_cost_ps = std::max<int64_t>(capture_ ? capture_->zone_cost_ps : 0, 1000);
  for (const auto [function, cost_ns] : costs.items) {
    insert.Run(function, cost_ns);
    frames_.Weigh(function, int64_t{cost_ns} * 1000 / zone_cost_ps);
  }
}

void Importer::Add(format::Notes& record) {
  for (format::Note& note : record.notes) note.ts_ns = NoteTime(note.ts_ns);
  notes_.Add(record);
}

void Importer::Add(const format::Loss& loss) {
  LossRow row = {.ts = std::min(loss.ts_ns, kLatestNs),
                 .dur = std::min(loss.duration_ns, kLatestNs),
                 .events = loss.events,
                 .reason = NameOf(loss.reason)};
  if (LossHas(row.reason, kUncounted)) row.events.reset();
  if (loss.track != 0) {
    row.thread_id = loss.track;
    threads_.Admit(loss.track);
  }
  losses_.Add(row);
}

void Importer::Add(const format::TrackEnd& end) { follower_.End(end.track, NoteTime(end.ts_ns)); }

void Importer::Add(const format::CaptureEnd& end) { capture_end_ns_ = NoteTime(end.ts_ns); }

void Importer::Add(const format::Damage& /*damage*/) {
  follower_.NoteDamage();
  losses_.Add({.ts = latest_ns_, .reason = "damaged"});
}

int64_t Importer::NoteTime(int64_t ts_ns) {
  ts_ns = std::min(ts_ns, kLatestNs);
  earliest_ns_ = std::min(earliest_ns_.value_or(ts_ns), ts_ns);
  latest_ns_ = std::max(latest_ns_, ts_ns);
  return ts_ns;
}

void Importer::Finish(const ImportSource& source, const std::function<void()>& now_and_then) {
  follower_.EndAll(capture_end_ns_.value_or(0));
  if (!capture_end_ns_) losses_.Add({.ts = latest_ns_, .reason = "cut"});
  threads_.Finish();
  functions_.Finish(capture_end_ns_.value_or(kLatestNs));
  const std::optional<std::string> marked = FinishFrames(now_and_then);
  chunks_.Finish();
  statistics_.Finish();
  call_tree_.Finish(connection_);

  const int64_t start_ns = earliest_ns_.value_or(0);
  const format::Capture capture = capture_.value_or(format::Capture());
  Statement(connection_, R"(
    INSERT INTO capture VALUES (?, ?, nullif(?, 0), nullif(?, ''), nullif(?, 0), ?, ?,
                                nullif(?, ''), ?, ?, ?, ?))")
      .Run(start_ns, latest_ns_ - start_ns, capture.unix_time_ns, capture.clock,
           capture.zone_cost_ps, pairer_.zone_count(),
           marked ? "marked" : StoredNameOf(frame_rule_.mode),
           marked.value_or(frame_rule_.selector), frame_problem_, source.identity, source.on_demand,
           capture.is_excerpt);
  notes_.Finish(now_and_then);
  system_.Finish(now_and_then);
  stacks_.Finish();
}

// The trace's own rule cannot be changed now, so its refusal must not cost the rest of the trace.
std::optional<std::string> Importer::FinishFrames(const std::function<void()>& now_and_then) {
  std::optional<std::string> marked = notes_.names().ChooseFrameName(frame_selector_);
  if (marked || !frame_selector_) return marked;
  frame_problem_ = FrameRefusal(connection_, *frame_selector_);
  if (frame_problem_ && frames_requested_) throw Error(*frame_problem_);
  if (!frame_problem_) frames_.Finish(capture_ ? capture_->zone_cost_ps : 0, now_and_then);
  return std::nullopt;
}

}  // namespace hookline::db
