#include "flight_plan.h"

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
      plan_.NoteFrame(*std::exchange(start_ns_, std::nullopt), now_ns);
    }
    if (begins) start_ns_ = now_ns;
  }
}

void FlightPlan::Follow(format::ProcessId process, const format::Note& note) {
  using format::NoteKind;
  const bool begins = note.kind == NoteKind::kFrameMark || note.kind == NoteKind::kFrameBegin;
  if ((!begins && note.kind != NoteKind::kFrameEnd) || !selection_.IsFrameName(note.name)) return;
  // Frames that never end must not pile up.
  constexpr size_t kMostOpenFrames = 1 << 16;
  if (marked_starts_ns_.size() == kMostOpenFrames) marked_starts_ns_.clear();

  // Threads are read in turn, so an end on one may come before its start on another.
  const auto [other, is_first] =
      marked_starts_ns_.try_emplace({process, note.name, note.key}, note.ts_ns);
  if (is_first) return;
  const auto [start_ns, end_ns] = std::minmax({other->second, note.ts_ns});
  const bool is_pair = note.kind == NoteKind::kFrameMark || begins == (note.ts_ns == start_ns);
  other->second = end_ns;
  if (is_pair && note.kind != NoteKind::kFrameMark) marked_starts_ns_.erase(other);
  if (is_pair) NoteFrame(start_ns, end_ns);
}

void FlightPlan::NoteFrame(int64_t start_ns, int64_t end_ns) {
  const FlightOptions& flight = *options_.flight;
  if (!flight.keep_ns) {
    latest_starts_ns_.push(start_ns);
    if (latest_starts_ns_.size() > flight.keep_frames) latest_starts_ns_.pop();
  }
  if (flight.save_over_ns && end_ns - start_ns > *flight.save_over_ns) {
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
  } else if (latest_starts_ns_.size() == flight.keep_frames) {
    from_ns = latest_starts_ns_.top();
  }
  // A frame that is still running may turn out to be the slow one.
  for (const Follower* follower : followers_) {
    if (flight.save_over_ns) from_ns = std::min(from_ns, follower->start_ns_.value_or(from_ns));
  }
  for (const auto& [frame, start_ns] : marked_starts_ns_) {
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
