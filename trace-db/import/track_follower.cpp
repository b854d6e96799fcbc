#include "import/track_follower.h"

#include <algorithm>
#include <vector>

#include "hookline/core/chunk.h"

namespace hookline::db {
namespace {

// These two bound the memory, whatever a trace claims.
constexpr size_t kMaxOpenZones = size_t{1} << 19;
constexpr size_t kMaxLiveTracks = size_t{1} << 17;

constexpr size_t kMaxRunEvents = core::kMaxChunkZones;

bool IsSameCall(const PairedZone& zone, const format::OpenZone& stated) {
  return zone.function_id == stated.function &&
         (zone.ts == stated.start_ns || (zone.start_lost && stated.start_ns < zone.ts));
}

bool IsValid(const format::OpenZone& stated) {
  return stated.function != format::kExitCode && stated.function <= format::kMaxFunctions;
}

}  // namespace

void TrackFollower::Add(const format::Zones& block, format::ZoneEvents& events) {
  Track& track = Find(block.track);
  std::span stated = block.open_zones;
  stated = stated.first(std::ranges::find_if_not(stated, IsValid) - stated.begin());
  const size_t depth = std::min(stated.size(), MaxDepth(track));
  SkippedEvents skipped = {.open_too_deep = stated.size() - depth};
  MatchStack(track, stated.first(depth), block.base_ns);

  const int64_t start_ns = track.now_ns = std::max(track.now_ns, block.base_ns);
  const auto early_end = std::ranges::lower_bound(events.times_ns, start_ns);
  const uint64_t early_count = early_end - events.times_ns.begin();
  std::fill(events.times_ns.begin(), early_end, start_ns);
  Pair(track, {.codes = events.codes, .times_ns = events.times_ns}, skipped);

  const auto note = [&](uint64_t count, int64_t dur, std::string_view reason) {
    if (count == 0) return;
    losses_.Add(
        {.thread_id = track.id, .ts = start_ns, .dur = dur, .events = count, .reason = reason});
  };
  note(early_count, 0, "backwards");
  note(skipped.stray_exits, track.now_ns - start_ns, "unpaired");
  note(skipped.too_deep, track.now_ns - start_ns, NameOf(format::LossReason::kTooDeep));
}

void TrackFollower::End(format::TrackId id, int64_t ts_ns) {
  Track& track = Find(id);
  // After damage, the open zones may have ended at any time since the last event.
  if (track.damage_count == damage_count_) track.now_ns = std::max(track.now_ns, ts_ns);
  CloseDownTo(track, 0);
  threads_.SetEnd(id, std::max(track.now_ns, ts_ns));
  tracks_.erase(id);
}

void TrackFollower::EndAll(int64_t ts_ns) {
  while (!tracks_.empty()) End(tracks_.begin()->first, ts_ns);
}

TrackFollower::Track& TrackFollower::Find(format::TrackId id) {
  if (const auto known = tracks_.find(id); known != tracks_.end()) return known->second;
  if (tracks_.size() == kMaxLiveTracks) End(tracks_.begin()->first, 0);
  return tracks_[id] = {.id = id,
                        .now_ns = std::max(threads_.Admit(id), excerpt_start_ns_),
                        .damage_count = damage_count_};
}

void TrackFollower::MatchStack(Track& track, std::span<const format::OpenZone> stated,
                               int64_t base_ns) {
  const size_t kept =
      std::ranges::mismatch(track.open.zones, stated, IsSameCall).in2 - stated.begin();
  const uint64_t missing_events = (track.open.zones.size() - kept) + (stated.size() - kept);
  const bool may_have_gap = track.damage_count != damage_count_ && base_ns > track.now_ns;
  track.damage_count = damage_count_;
  const bool began_earlier = kept < stated.size() && stated.back().start_ns < excerpt_start_ns_ &&
                             track.now_ns == excerpt_start_ns_;
  if (missing_events > 0 && !began_earlier) {
    const int64_t ts = track.now_ns > 0 ? track.now_ns : base_ns;
    losses_.Add({.thread_id = track.id,
                 .ts = ts,
                 .dur = std::max<int64_t>(base_ns - ts, 0),
                 .events = missing_events,
                 .reason = "unpaired"});
  }
  if (missing_events > 0 || may_have_gap) CloseDownTo(track, kept);
  if (kept < stated.size()) Reopen(track, stated.subspan(kept), base_ns);
}

void TrackFollower::CloseDownTo(Track& track, size_t depth) {
  const std::vector codes(track.open.zones.size() - depth, format::kExitCode);
  const std::vector times_ns(codes.size(), track.now_ns);
  SkippedEvents none;
  Pair(track,
       {.codes = codes, .times_ns = times_ns, .exits_are_guessed = true, .gap_follows = true},
       none);
}

void TrackFollower::Reopen(Track& track, std::span<const format::OpenZone> stated,
                           int64_t base_ns) {
  EventRun run = {.gap_follows = true};
  // Time up to `now_ns` is accounted for, so a zone that began earlier can have only the rest.
  if (stated.front().start_ns < track.now_ns) run.starts_lost_at_ns = track.now_ns;
  std::vector<format::FunctionId> codes;
  std::vector<int64_t> times_ns;
  for (int64_t ts = track.now_ns; const format::OpenZone& zone : stated) {
    codes.push_back(zone.function);
    times_ns.push_back(ts = std::max(ts, std::min(zone.start_ns, base_ns)));
  }
  run.codes = codes;
  run.times_ns = times_ns;
  SkippedEvents none;
  Pair(track, run, none);
}

// Splits the events evenly, so that no chunk is too large and none needlessly small.
void TrackFollower::Pair(Track& track, EventRun run, SkippedEvents& skipped) {
  const std::span codes = run.codes;
  const std::span times_ns = run.times_ns;
  const size_t parts = (codes.size() / kMaxRunEvents) + 1;
  run.thread_id = track.id;
  run.max_depth = MaxDepth(track);
  open_count_ -= track.open.zones.size();
  for (size_t part = 0; part < parts; ++part) {
    const size_t first = codes.size() * part / parts;
    const size_t count = (codes.size() * (part + 1) / parts) - first;
    run.codes = codes.subspan(first, count);
    run.times_ns = times_ns.subspan(first, count);
    pairer_.Pair(run, track.open, skipped);
  }
  open_count_ += track.open.zones.size();
  if (!times_ns.empty()) track.now_ns = times_ns.back();
}

size_t TrackFollower::MaxDepth(const Track& track) const {
  return std::min<size_t>(format::kMaxDepth,
                          kMaxOpenZones - (open_count_ - track.open.zones.size()));
}

}  // namespace hookline::db
