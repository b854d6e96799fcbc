#include "excerpt/zone_copier.h"

#include <algorithm>
#include <utility>

#include "hookline/support/error.h"

namespace hookline::db::excerpt {
namespace {

constexpr size_t kBlockEvents = 1 << 16;

// Only a damaged database could overflow.
int64_t EndOf(const core::ZoneColumns& zones, size_t row) {
  return static_cast<int64_t>(static_cast<uint64_t>(zones.ts[row]) + zones.dur[row]);
}

}  // namespace

ZoneCopier::ZoneCopier(const Connection& source, const Extent& extent, Progress progress)
    : source_(source),
      extent_(extent),
      progress_(std::move(progress)),
      reader_(source),
      is_called_(format::kMaxFunctions + 1) {}

void ZoneCopier::WriteTo(format::TraceWriter& writer) {
  writer_ = &writer;
  for (const uint32_t thread_id : extent_.threads) {
    thread_id_ = thread_id;
    now_ts_ = extent_.Whole().from_ts;
    last_old_id_ = 0;
    const int64_t first_id = next_id_;
    for (const Span& span : extent_.spans) CopySpan(span);
    share_done_ += 1.0 / static_cast<double>(extent_.threads.size());
    if (next_id_ == first_id) continue;
    EndBlock();
    writer.Write(format::TrackEnd{.track = thread_id, .ts_ns = now_ts_});
    threads_with_zones_.insert(thread_id);
  }
  std::ranges::sort(id_runs_, {}, &IdRun::old_id);
}

void ZoneCopier::CopySpan(Span span) {
  const Span padded = extent_.Padded(span);
  for (const core::OpenCall& call : reader_.OpenAt(thread_id_, span.from_ts)) {
    Enter(call.zone_id, call.function_id, padded.from_ts,
          {std::min(call.end_ts, padded.to_ts), true});
  }
  const auto copy = [&](const core::ZoneColumns& zones, size_t first, size_t end) {
    progress_(share_done_);
    for (size_t row = first; row < end; ++row) {
      // Zones of no length may close a call that ends just as the span begins.
      if (zones.depth[row] > open_.size()) continue;
      ExitDownTo(zones.depth[row]);
      const int64_t end_ts = EndOf(zones, row);
      Enter(zones.id[row], zones.function_id[row], zones.ts[row],
            {std::min(end_ts, padded.to_ts), zones.unfinished[row] != 0 || end_ts > padded.to_ts});
    }
  };
  reader_.ForEachRun({thread_id_, span.from_ts, span.to_ts}, copy);
  ExitDownTo(0);
}

void ZoneCopier::Enter(int64_t old_id, format::FunctionId function, int64_t ts, Exit exit) {
  if (function == format::kExitCode || function > format::kMaxFunctions) {
    source_.FailDamaged();
  }
  Append(function, ts);
  open_.push_back({function, now_ts_});
  exits_.push_back(exit);
  is_called_[function] = true;

  // On one thread ids rise, so any other zone is here for a second time.
  const int64_t new_id = next_id_++;
  if (old_id <= last_old_id_) return;
  last_old_id_ = old_id;
  if (id_runs_.empty() || id_runs_.back().old_id + id_runs_.back().count != old_id ||
      id_runs_.back().new_id + id_runs_.back().count != new_id) {
    id_runs_.push_back({old_id, new_id, 0});
  }
  ++id_runs_.back().count;
}

// A trace says that a zone is unfinished by leaving it out of the next block's open zones. It then
// ends at the last time before that block.
void ZoneCopier::ExitDownTo(size_t depth) {
  for (; open_.size() > depth; open_.pop_back(), exits_.pop_back()) {
    const Exit exit = exits_.back();
    exit.unfinished ? EndBlockAt(exit.ts) : Append(format::kExitCode, exit.ts);
  }
}

// Where a capture begins or ends, a time can lie between a trace's units. The importer moves an
// event up to such a time if it was stated before.
void ZoneCopier::Append(format::FunctionId code, int64_t ts) {
  if (ts % format::kTimeUnitNs != 0 && ts > now_ts_) EndBlockAt(ts);
  // Each block repeats the open zones, which must not outweigh its events.
  if (block_ && block_->event_count() >= std::max(kBlockEvents, open_.size())) EndBlock();
  now_ts_ = std::max(now_ts_, ts);
  const int64_t units = now_ts_ / format::kTimeUnitNs;
  if (!block_) block_.emplace(thread_id_, units, open_);
  block_->Append({&code, 1}, {&units, 1});
}

// A block without events states a time.
void ZoneCopier::EndBlockAt(int64_t ts) {
  EndBlock();
  if (ts <= now_ts_) return;
  format::Zones empty = format::ZoneEncoder(thread_id_, 0, open_).Finish();
  empty.base_ns = now_ts_ = ts;
  writer_->Write(empty);
}

void ZoneCopier::EndBlock() {
  if (block_) writer_->Write(std::move(*block_).Finish());
  block_.reset();
}

std::optional<int64_t> ZoneCopier::NewId(int64_t old_id) const {
  const auto later = std::ranges::upper_bound(id_runs_, old_id, {}, &IdRun::old_id);
  if (later == id_runs_.begin()) return std::nullopt;
  const IdRun& run = *std::prev(later);
  if (old_id - run.old_id >= run.count) return std::nullopt;
  return run.new_id + (old_id - run.old_id);
}

}  // namespace hookline::db::excerpt
