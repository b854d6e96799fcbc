#include "import/system_sink.h"

#include <array>
#include <utility>

#include "import/bulk_insert.h"

namespace hookline::db {

void SystemSink::Admit(format::TrackId track) {
  if (std::exchange(admitted_[track % admitted_.size()], track) != track || track == 0) {
    threads_.Admit(track);
  }
}

void SystemSink::Add(const format::Samples& samples) {
  constexpr uint64_t kMostCount = uint64_t{1} << 48;
  for (const format::Sample& each : samples.items) {
    Admit(each.track);
    samples_.Add({{each.ts_ns, each.duration_ns, each.track, names_.IdOf(each.event)},
                  std::min(each.count, kMostCount),
                  stacks_.IdOf(each.stack).value_or(0)});
  }
}

void SystemSink::Add(const format::ThreadStates& states) {
  for (const format::ThreadState& each : states.items) {
    if (each.state > format::RunState::kUninterruptible) continue;
    Admit(each.track);
    const uint32_t cause = each.cause.empty() ? 0 : names_.IdOf(each.cause);
    states_.Add(
        {{each.ts_ns, each.duration_ns, each.track, cause}, each.waker, each.cpu, each.state});
  }
}

void SystemSink::Finish(const std::function<void()>& now_and_then) {
  // Rows that come in an index's order keep it up more cheaply than it could be built afterwards.
  connection_.Execute(R"(
    CREATE INDEX sample_by_thread ON sample (thread_id, ts);
    CREATE INDEX thread_state_by_thread ON thread_state (thread_id, ts))");
  BulkInsert samples(connection_, "sample");
  samples_.Drain(now_and_then, [&](const SampleRecord& each) {
    samples.Add(each.thread_id, each.ts, each.dur, names_.NameOf(each.name), each.count,
                OrNull(each.stack_id));
  });
  samples.Flush();

  constexpr std::array<std::string_view, 4> kNames = {"Running", "R", "S", "D"};
  BulkInsert states(connection_, "thread_state");
  states_.Drain(now_and_then, [&](const StateRecord& each) {
    const bool has_cpu = each.state <= format::RunState::kRunnable;
    states.Add(each.thread_id, each.ts, each.dur, kNames[static_cast<size_t>(each.state)],
               has_cpu ? std::optional(each.cpu) : std::nullopt, OrNull(each.waker),
               OrNull<std::string_view>(names_.NameOf(each.name)));
  });
  states.Flush();
}

}  // namespace hookline::db
