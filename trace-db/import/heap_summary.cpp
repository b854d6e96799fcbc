#include "import/heap_summary.h"

#include "analysis/heap_chunks.h"
#include "analysis/heap_ledger.h"

namespace hookline::db {
namespace {

// Keeps the highest and the last level of each millisecond.
class HeapLevels {
 public:
  HeapLevels(Statement& insert, int64_t process_id) : insert_(insert), process_id_(process_id) {}

  void Add(const format::HeapEvent& event) {
    constexpr int64_t kStepNs = 1'000'000;
    if (event.ts_ns >= step_end_ts_) {
      Flush();
      step_end_ts_ = event.ts_ns + kStepNs;
    }
    last_.ts = event.ts_ns;
    last_.live.Add(event);
    // Half of a carry is a level that never was.
    if (!highest_ || last_.live.bytes > highest_->live.bytes ||
        event.kind == format::HeapEvent::Kind::kCarry) {
      highest_ = last_;
    }
  }

  void Flush() {
    if (!highest_) return;
    if (highest_->live.bytes != last_.live.bytes) Write(*highest_);
    Write(last_);
    highest_.reset();
  }

 private:
  struct Level {
    int64_t ts = 0;
    format::HeapAmount live;
  };

  void Write(const Level& level) {
    insert_.Run(process_id_, level.ts, level.live.blocks, level.live.bytes);
  }

  Statement& insert_;
  int64_t process_id_;
  int64_t step_end_ts_ = 0;
  Level last_;
  std::optional<Level> highest_;
};

}  // namespace

void SummariseHeaps(const Connection& connection, const std::function<void()>& now_and_then) {
  const int64_t end_ts = connection.QueryInt("SELECT ts + dur FROM capture").value_or(0);
  Statement insert_level(connection, "INSERT INTO heap_level VALUES (?, ?, ?, ?)");
  Statement insert_site(connection, "INSERT INTO heap_site VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const int64_t process_id : ProcessesWithHeaps(connection)) {
    HeapLedger ledger(end_ts);
    HeapLevels levels(insert_level, process_id);
    ForEachHeapChunk(connection, process_id, [&](std::span<const format::HeapEvent> events) {
      for (const format::HeapEvent& event : events) {
        ledger.Add(event);
        if (event.ts_ns <= end_ts) levels.Add(event);
      }
      now_and_then();
    });
    levels.Flush();
    for (const auto& [stack_id, sums] : ledger.Finish(connection)) {
      insert_site.Run(process_id, stack_id != 0 ? std::optional(stack_id) : std::nullopt,
                      sums.allocated.blocks, sums.allocated.bytes, sums.peak.blocks,
                      sums.peak.bytes, sums.live.blocks, sums.live.bytes, sums.leaked.blocks,
                      sums.leaked.bytes);
    }
  }
}

}  // namespace hookline::db
