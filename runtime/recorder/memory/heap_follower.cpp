#include "memory/heap_follower.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace hookline::recorder {

using abi::HeapNote;

constexpr size_t kRecentSites = 1024;

void HeapFollower::Add(uint64_t ticks, format::TrackId track, const abi::Note& fields,
                       std::string_view text) {
  if (!capture_.options.heap_library) return;  // It was preloaded for an earlier recorder.
  Note note = {.ticks = ticks,
               .key = fields.key,
               .bytes = std::bit_cast<uint64_t>(fields.value),
               .track = track,
               .kind = static_cast<HeapNote>(fields.kind)};
  if (note.kind == HeapNote::kStack || note.kind == HeapNote::kMapping) {
    note.text = texts_.size();
    texts_.emplace_back(text);
  } else if (text.size() == sizeof note.text) {
    std::memcpy(&note.text, text.data(), sizeof note.text);
  }
  if (!notes_.empty() && ticks < notes_.back().ticks) run_ends_.push_back(notes_.size());
  notes_.push_back(note);
}

// Unlike a sort, this keeps a thread's notes in order when the clock has not moved between them.
void HeapFollower::MergeRuns() {
  run_ends_.push_back(notes_.size());
  for (; run_ends_.size() > 1; std::swap(notes_, merged_)) {
    if (run_ends_.size() % 2 != 0) run_ends_.push_back(notes_.size());
    merged_.resize(notes_.size());
    size_t begin = 0;
    for (size_t pair = 0; pair < run_ends_.size() / 2; ++pair) {
      const size_t middle = run_ends_[2 * pair];
      const size_t end = run_ends_[pair] = run_ends_[(2 * pair) + 1];
      const Note* const notes = notes_.data();
      std::merge(notes + begin, notes + middle, notes + middle, notes + end, merged_.data() + begin,
                 [](const Note& a, const Note& b) { return a.ticks < b.ticks; });
      begin = end;
    }
    run_ends_.resize(run_ends_.size() / 2);
  }
  run_ends_.clear();
}

void HeapFollower::EndRound(const TickScale& scale) {
  constexpr size_t kPrefetchAhead = 8;
  if (notes_.empty()) return;
  if (!encoder_) {
    recent_sites_.resize(kRecentSites);
    encoder_.emplace(process_.id, [this](const auto& block) { capture_.output.Write(block); });
  }
  MergeRuns();
  for (size_t i = 0; i < notes_.size(); ++i) {
    if (i + kPrefetchAhead < notes_.size()) live_.Prefetch(notes_[i + kPrefetchAhead].key);
    // A new scale may put an event a little before the last round's.
    last_ns_ = std::max(last_ns_, scale.ToNs(notes_[i].ticks));
    Follow(notes_[i], last_ns_);
  }
  notes_.clear();
  texts_.clear();
}

void HeapFollower::Follow(const Note& note, int64_t ts_ns) {
  switch (note.kind) {
    case HeapNote::kAllocated:
      return Allocate(note, ts_ns);
    case HeapNote::kFreeing:
      return Free(live_.Take(note.key), ts_ns);
    case HeapNote::kResizing:
      if (const auto block = live_.Take(note.key)) resizing_[note.track] = *block;
      return;
    case HeapNote::kResized:
      return EndResize(note, ts_ns);
    case HeapNote::kStack:
      return DefineStack(note.key, texts_[note.text]);
    case HeapNote::kMapping:
      if (stacks::Mapping mapping = stacks::ParseMapping(texts_[note.text]);
          mapping.is_executable) {
        stacks::Stacks::NoteMapping(code_, std::move(mapping));
      }
      return;
    case HeapNote::kStarted:
      return NoteStart(static_cast<abi::HeapReach>(note.key));
  }
}

void HeapFollower::Allocate(const Note& note, int64_t ts_ns) {
  if (note.key == 0) return;
  const LiveBlock block = {.address = note.key,
                           .bytes = static_cast<int64_t>(note.bytes & INT64_MAX),
                           .allocated_ns = ts_ns,
                           .site = SiteOf(note.text),
                           .track = note.track};
  Free(live_.Put(block), ts_ns);  // One whose release went unseen.
  encoder_->Add({.kind = format::HeapEvent::Kind::kAllocation,
                 .site = block.site,
                 .track = block.track,
                 .ts_ns = ts_ns,
                 .bytes = block.bytes});
  capture_.output.CountAllocation();
}

void HeapFollower::EndResize(const Note& note, int64_t ts_ns) {
  if (const auto old = resizing_.extract(note.track)) {
    const bool has_failed = note.key == 0 && note.bytes != 0;
    Free(has_failed ? live_.Put(old.mapped()) : old.mapped(), ts_ns);
  }
  Allocate(note, ts_ns);
}

void HeapFollower::Free(const std::optional<LiveBlock>& block, int64_t ts_ns) {
  if (!block) return;  // A child has freed what it inherited.
  encoder_->Add({.kind = format::HeapEvent::Kind::kFree,
                 .site = block->site,
                 .track = block->track,
                 .ts_ns = ts_ns,
                 .allocated_ns = block->allocated_ns,
                 .bytes = -block->bytes});
}

format::HeapSiteId HeapFollower::SiteOf(uint64_t key) {
  auto& recent = recent_sites_[key % kRecentSites];
  if (recent.first == key) return recent.second;
  const auto site = sites_.find(key);
  return site != sites_.end() ? (recent = *site).second : 0;
}

void HeapFollower::DefineStack(uint64_t key, std::string_view text) {
  std::vector<uint64_t> addresses(text.size() / sizeof(uint64_t));
  text.copy(reinterpret_cast<char*>(addresses.data()), addresses.size() * sizeof(uint64_t));
  const auto [site, is_new] = capture_.heap_sites.try_emplace(
      capture_.stacks().OfCallers(static_cast<pid_t>(process_.pid), code_, addresses),
      capture_.heap_sites.size() + 1);
  if (is_new) unwritten_sites_.items.push_back({site->second, site->first});
  sites_[key] = site->second;
  recent_sites_[key % kRecentSites] = {key, site->second};
}

void HeapFollower::NoteStart(abi::HeapReach reach) {
  capture_.has_seen_heap = true;
  if (reach == abi::HeapReach::kOwnNew) {
    capture_.NotifyOnce(fmt::format(
        "the heap of {} lacks what comes from operator new, which its allocator serves without "
        "malloc; record it with the C library's allocator",
        process_.name));
  }
  if (reach != abi::HeapReach::kOwnMalloc) return;
  capture_.NotifyOnce(fmt::format(
      "the heap of {} is not recorded: it has its own malloc linked in; link the allocator as a "
      "shared library, or report its blocks with HOOKLINE_ALLOC_STACK",
      process_.name));
}

void HeapFollower::Flush() {
  if (encoder_) encoder_->Flush();
  if (!unwritten_sites_.items.empty()) capture_.output.Write(std::exchange(unwritten_sites_, {}));
}

}  // namespace hookline::recorder
