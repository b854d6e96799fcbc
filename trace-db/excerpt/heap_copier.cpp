#include "excerpt/heap_copier.h"

#include <utility>

#include "analysis/heap_chunks.h"

namespace hookline::db::excerpt {
namespace {

class HeapCopier {
 public:
  HeapCopier(const Extent& extent, format::ProcessId process_id, Statement& insert)
      : extent_(extent),
        encoder_(process_id, [&insert](const auto& block) { InsertHeapChunk(insert, block); }) {}

  void Add(format::HeapEvent event) {
    using Kind = format::HeapEvent::Kind;
    ReachTime(event.ts_ns);
    const bool is_own = event.kind != Kind::kCarry &&
                        extent_.Meets(event.track, event.allocated_ns, event.allocated_ns);
    const bool is_in_span = next_ > 0 && event.ts_ns <= extent_.spans[next_ - 1].to_ts;
    if (!is_own && !is_in_span) return left_out_[event.site].Add(event);
    // What other threads do in a span still moves the level and the peak.
    if (!is_own) event.kind = Kind::kCarry;
    encoder_.Add(event);
  }

  void Finish() {
    ReachTime(INT64_MAX);
    encoder_.Carry(left_out_, extent_.Whole().to_ts + format::kTimeUnitNs);
    encoder_.Flush();
  }

 private:
  void ReachTime(int64_t ts) {
    for (; next_ < extent_.spans.size() && extent_.spans[next_].from_ts <= ts; ++next_) {
      encoder_.Carry(std::exchange(left_out_, {}), extent_.spans[next_].from_ts);
    }
  }

  const Extent& extent_;
  format::HeapEncoder encoder_;
  format::HeapBalance left_out_;
  size_t next_ = 0;  // Of the spans.
};

}  // namespace

void CopyHeaps(const Connection& source, const Extent& extent, const Connection& target) {
  Statement insert(target, kInsertHeapChunkSql);
  for (const int64_t process_id : ProcessesWithHeaps(source)) {
    if (!target.QueryInt("SELECT 1 FROM process WHERE id = ?", process_id)) continue;
    HeapCopier copier(extent, process_id, insert);
    ForEachHeapChunk(source, process_id, [&](std::span<const format::HeapEvent> events) {
      for (const format::HeapEvent& event : events) copier.Add(event);
    });
    copier.Finish();
  }
}

}  // namespace hookline::db::excerpt
