#include "output/flight_plan.h"

#include <algorithm>
#include <utility>

namespace hookline::recorder {

void FlightPlan::Follower::Follow(std::span<const format::FunctionId> codes,
                                  std::span<const int64_t> times_units) {
  if (!plan_.options_.frame) return;
  const bool between_calls = plan_.options_.frame->mode == format::FrameMode::kBetweenCalls;
  for (size_t i = 0; i < codes.size(); ++i) {
    const bool begins = depth_ == 0 && plan_.selection_.IsFrame(codes[i]);
    if (depth_ == 0 && !begins) continue;
    depth_ = codes[i] != 0 ? depth_ + 1 : depth_ - 1;
    const int64_t now_ns = times_units[i] * format::kTimeUnitNs;
    if (start_ns_ && (between_calls ? begins : depth_ == 0)) {
      plan_.NoteFrame(plan_.calls_, *std::exchange(start_ns_, std::nullopt), now_ns);
    }
    if (begins) start_ns_ = now_ns;
  }
}

void FlightPlan::Follow(format::ProcessId process, const format::Note& note) {
  if (selection_.IsFrameName(note.name)) round_notes_.insert({note.ts_ns, {process, note}});
}

void FlightPlan::EndRound() {
  // Frames that never end must not pile up.
  constexpr size_t kMostOpenFrames = 1 << 16;
  for (const auto& [ts_ns, entry] : round_notes_) {
    const auto& [process, note] = entry;
    Series& series = marked_[note.name];
    const auto open = series.open_starts_ns.extract({process, note.key});
    if (open && note.kind != format::NoteKind::kFrameBegin)
      NoteFrame(series, open.mapped(), note.ts_ns);
    if (series.open_starts_ns.size() == kMostOpenFrames) series.open_starts_ns.clear();
    if (note.kind != format::NoteKind::kFrameEnd)
      series.open_starts_ns[{process, note.key}] = note.ts_ns;
  }
  round_notes_.clear();
}

bool FlightPlan::LacksFrames() const {
  return leader_->count == 0 && (!options_.flight->keep_ns || options_.flight->save_over_ns);
}

void FlightPlan::NoteFrame(Series& series, int64_t start_ns, int64_t end_ns) {
  const FlightOptions& flight = *options_.flight;
  if (++series.count > leader_->count) leader_ = &series;
  if (!flight.keep_ns) {
    series.latest_starts_ns.push(start_ns);
    if (series.latest_starts_ns.size() > flight.keep_frames) series.latest_starts_ns.pop();
  }
  if (leader_ == &series && flight.save_over_ns && end_ns - start_ns > *flight.save_over_ns) {
    wanted_from_ns_ = std::min(start_ns, wanted_from_ns_ ? *wanted_from_ns_ : KeepFromNs(end_ns));
  }
}

void FlightPlan::RequestSave(int64_t now_ns) {
  wanted_from_ns_ = KeepFromNs(now_ns);
  next_save_ns_ = 0;
}

int64_t FlightPlan::KeepFromNs(int64_t now_ns) const {
  const FlightOptions& flight = *options_.flight;
  int64_t from_ns = 0;
  if (flight.keep_ns) {
    from_ns = now_ns - *flight.keep_ns;
  } else if (leader_->latest_starts_ns.size() == flight.keep_frames) {
    from_ns = leader_->latest_starts_ns.top();
  }
  // A frame that is still running may turn out to be the slow one.
  for (const Follower* follower : followers_) {
    if (flight.save_over_ns) from_ns = std::min(from_ns, follower->start_ns_.value_or(from_ns));
  }
  for (const auto& [frame, start_ns] : leader_->open_starts_ns) {
    if (flight.save_over_ns) from_ns = std::min(from_ns, start_ns);
  }
  return std::min(from_ns, wanted_from_ns_.value_or(from_ns));
}

bool FlightPlan::IsSaveDue(int64_t now_ns) const {
  return wanted_from_ns_ && now_ns >= next_save_ns_;
}

void FlightPlan::NoteSaved(int64_t now_ns) {
  constexpr int64_t kSpacingNs = 1'000'000'000;
  wanted_from_ns_.reset();
  next_save_ns_ = now_ns + kSpacingNs;
}

}  // namespace hookline::recorder
