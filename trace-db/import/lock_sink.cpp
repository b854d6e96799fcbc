#include "import/lock_sink.h"

#include <limits>
#include <optional>

#include "import/bulk_insert.h"

namespace hookline::db {
namespace {

using enum format::NoteKind;

constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

// One thread's wait for a lock, and its hold.
struct Turn {
  uint64_t address;
  int64_t ts;
  int64_t held_ts;
  int64_t release_ts;
  format::ProcessId process;
  uint32_t name;
  format::TrackId thread_id;
  std::optional<format::TrackId> holder_id;

  [[nodiscard]] auto Order() const { return std::tie(process, address, held_ts, release_ts); }
};

struct TurnInTime {
  Turn turn;
  [[nodiscard]] auto Order() const { return std::tie(turn.ts, turn.held_ts, turn.thread_id); }
};

}  // namespace

bool LockSink::Add(const format::Note& note, format::ProcessId process) {
  if (note.kind != kLockWait && note.kind != kLockHeld && note.kind != kLockRelease) return false;
  events_.Add({note.ts_ns, note.key, ++serial_, process,
               note.kind == kLockWait ? names_.IdOf(note.text) : 0, note.track, note.kind});
  return true;
}

void LockSink::Finish(const std::function<void()>& now_and_then) {
  Sorter<Turn> turns(connection_);
  std::optional<Turn> turn;
  events_.Drain(now_and_then, [&](const Event& event) {
    if (turn && turn->thread_id == event.thread_id && turn->address == event.address) {
      if (turn->held_ts == kNever && event.kind == kLockHeld) {
        turn->held_ts = event.ts;
        return;
      }
      if (turn->held_ts != kNever && event.kind == kLockRelease) turn->release_ts = event.ts;
    }
    if (turn) turns.Add(*turn);
    turn.reset();
    if (event.kind != kLockWait) return;
    turn = {event.address, event.ts, kNever, kNever, event.process, event.name, event.thread_id};
  });
  if (turn) turns.Add(*turn);

  // The holder is whoever had the lock last, if it still did when the wait began.
  Sorter<TurnInTime> rows(connection_);
  std::optional<Turn> last;
  turns.Drain(now_and_then, [&](Turn next) {
    if (last && last->process == next.process && last->address == next.address &&
        last->release_ts != kNever && last->release_ts > next.ts) {
      next.holder_id = last->thread_id;
    }
    rows.Add({next});
    last = next;
  });

  BulkInsert locks(connection_, "lock");
  const auto between = [](int64_t from_ts, int64_t to_ts) {
    return to_ts != kNever ? std::optional(to_ts - from_ts) : std::nullopt;
  };
  rows.Drain(now_and_then, [&](const TurnInTime& sorted) {
    const Turn& row = sorted.turn;
    locks.Add(names_.NameOf(row.name), row.address, row.thread_id, row.ts,
              between(row.ts, row.held_ts), between(row.held_ts, row.release_ts), row.holder_id);
  });
  locks.Flush();
}

}  // namespace hookline::db
