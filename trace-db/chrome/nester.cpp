#include "chrome/nester.h"

#include <algorithm>

namespace hookline::db::chrome {

bool Nester::Follows(const Zone& zone, const Zone& earlier) const {
  if (earlier.ending == Ending::kNever) return false;
  if (zone.end > earlier.end) {
    // With slack either may fit, and the smaller error decides.
    return earlier.end - zone.ts <= std::min(slack_ns_, zone.end - earlier.end);
  }
  // Of a zone with no length at the very end of the other, only the order of their E events tells.
  return zone.ts == earlier.end && (zone.end_rank == 0 || zone.end_rank > earlier.end_rank);
}

std::optional<format::LossReason> Nester::Add(Zone zone) {
  while (!open_.empty() && Follows(zone, open_.back())) CloseInnermost();
  if (!open_.empty()) {
    const Zone& parent = open_.back();
    if (zone.ending == Ending::kNever && parent.ending != Ending::kNever) {
      return format::LossReason::kUnpaired;
    }
    if (zone.end - parent.end > slack_ns_) return format::LossReason::kOverlap;
    zone.end = std::min(zone.end, parent.end);
  }
  if (open_.size() == format::kMaxDepth) return format::LossReason::kTooDeep;
  now_ns_ = std::max(now_ns_, zone.ts);
  writer_.Enter(zone.function, now_ns_);
  open_.push_back(zone);
  return std::nullopt;
}

void Nester::CloseInnermost() {
  now_ns_ = std::max(now_ns_, open_.back().end);
  writer_.Exit(now_ns_, open_.back().ending != Ending::kFinished);
  open_.pop_back();
}

void Nester::Finish() {
  while (!open_.empty()) CloseInnermost();
  writer_.Finish();
}

}  // namespace hookline::db::chrome
