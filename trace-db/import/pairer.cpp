#include "import/pairer.h"

#include <algorithm>
#include <utility>

#include "hookline/core/chunk.h"
#include "hookline/format/zone_stream.h"

namespace hookline::db {
namespace {

// Steps over the events inside zones that were too deep to open. Returns the next index.
size_t SkipTooDeep(std::span<const format::FunctionId> codes, size_t i, SkippedEvents& skipped) {
  for (; i < codes.size() && skipped.open_too_deep > 0; ++i, ++skipped.too_deep) {
    codes[i] == format::kExitCode ? --skipped.open_too_deep : ++skipped.open_too_deep;
  }
  return i;
}

void GrowTo(auto& vector, size_t size) { vector.resize(std::max(vector.size(), size)); }

}  // namespace

Pairer::Pairer(FunctionTable& functions, std::function<void(const ZoneBatch&)> consume)
    : functions_(functions), consume_(std::move(consume)), open_calls_(kMaxCalledFunctions) {
  // Costs nothing until it is used, and spares a deep stack the copies of a growing vector.
  zones_.reserve(1 + format::kMaxDepth + core::kMaxChunkZones);
}

void Pairer::Pair(const EventRun& run, OpenZones& open, SkippedEvents& skipped) {
  const size_t resumed_count = open.zones.size();
  GrowTo(zones_, 1 + resumed_count + run.codes.size());
  GrowTo(stack_, zones_.size());
  zones_[0] = {};
  std::ranges::copy(open.zones, zones_.begin() + 1);
  for (size_t i = 0; i <= resumed_count; ++i) stack_[i] = &zones_[i];
  for (const PairedZone& zone : open.zones) ++open_calls_[zone.slot];

  const auto [zone_count, depth] = Replay(run, resumed_count, skipped);
  const std::span zones = std::span(zones_).first(zone_count).subspan(1);
  if (run.exits_are_guessed || run.starts_lost_at_ns >= 0) {
    for (size_t i = 0; i < zones.size(); ++i) {
      PairedZone& zone = zones[i];
      zone.start_lost |= i >= resumed_count && zone.ts == run.starts_lost_at_ns;
      zone.unfinished |= zone.start_lost || (run.exits_are_guessed && !zone.open());
    }
  }
  const ZoneBatch batch = {.thread_id = run.thread_id,
                           .resumed = zones.first(resumed_count),
                           .resumed_ids = open.ids,
                           .begun = zones.subspan(resumed_count),
                           .first_id = next_id_,
                           .gap_follows = run.gap_follows};
  next_id_ += std::ssize(batch.begun);
  consume_(batch);
  Suspend(batch, depth, open);
}

// The importer's innermost loop. It works on local pointers, which the compiler can keep in
// registers although the stores to flags might alias any member.
Pairer::Progress Pairer::Replay(const EventRun& run, size_t depth, SkippedEvents& skipped) {
  const std::span codes = run.codes;
  const int64_t* const times_ns = run.times_ns.data();
  const uint8_t* const marks_frames = functions_.marks_frames();
  const size_t max_depth = run.max_depth;
  uint32_t* const open_calls = open_calls_.data();
  PairedZone** const stack = stack_.data();
  PairedZone* next = stack[depth] + 1;
  bool in_frame = std::any_of(zones_.data(), next, std::mem_fn(&PairedZone::is_frame));

  for (size_t i = SkipTooDeep(codes, 0, skipped); i < codes.size(); ++i) {
    const format::FunctionId code = codes[i];
    if (code == format::kExitCode) {
      if (depth == 0) [[unlikely]] {
        ++skipped.stray_exits;
        continue;
      }
      PairedZone& zone = *stack[depth--];
      zone.dur = times_ns[i] - zone.ts;
      stack[depth]->children_dur += zone.dur;
      --open_calls[zone.slot];
      in_frame &= !zone.is_frame;
    } else if (depth < max_depth) [[likely]] {
      const uint32_t slot = functions_.SlotOf(code);
      const bool is_frame = marks_frames[slot] != 0 && !in_frame;
      *next = {.ts = times_ns[i],
               .function_id = code,
               .slot = slot,
               .depth = static_cast<uint32_t>(depth),
               .recursive = open_calls[slot]++ != 0,
               .is_frame = is_frame};
      in_frame |= is_frame;
      stack[++depth] = next++;
    } else {
      ++skipped.too_deep;
      ++skipped.open_too_deep;
      i = SkipTooDeep(codes, i + 1, skipped) - 1;
    }
  }
  return {.zone_count = static_cast<size_t>(next - zones_.data()), .depth = depth};
}

void Pairer::Suspend(const ZoneBatch& batch, size_t depth, OpenZones& open) {
  open.zones.resize(depth);
  open.ids.resize(depth);
  for (size_t i = 0; i < depth; ++i) {
    const PairedZone* const zone = stack_[i + 1];
    open.zones[i] = *zone;
    if (zone >= batch.begun.data()) open.ids[i] = batch.first_id + (zone - batch.begun.data());
    open_calls_[zone->slot] = 0;
  }
  // Many threads may each have been deep once.
  open.zones.shrink_to_fit();
  open.ids.shrink_to_fit();
}

}  // namespace hookline::db
