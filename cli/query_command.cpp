#include <memory>

#include "commands.h"
#include "importing.h"
#include "row_output.h"

namespace hookline::cli {
namespace {

struct QueryRequest {
  std::string file;
  std::string sql;
  Format format = Format::kTable;
  db::FrameRule frames;
};

int Query(const QueryRequest& request) {
  const db::Database database = OpenCapture(request.file, request.frames);
  db::Rows rows = database.Query(request.sql);
  PrintRows(request.format, rows.ColumnNames(), [&rows](Row& row) { return rows.Next(row); });
  return 0;
}

}  // namespace

Command QueryCommand() {
  const auto request = std::make_shared<QueryRequest>();
  return {.name = "query",
          .summary = "Run SQL on a capture",
          .details = R"(The main tables, with times in nanoseconds:
  zone(id, thread_id, function_id, name, ts, dur, self_dur, depth, parent_id, unfinished)
  frame(id, name, thread_id, ts, dur, zone_id, overhead_dur, settling)
  function_stats(function_id, name, calls, total_dur, self_dur, min_dur, max_dur,
                 p50_dur, p99_dur, partial, unfinished_calls)
  function(id, name, symbol, file, line, module, groups, has_unguarded_copies, was_off)
  function_switch(function_id, process_id, ts, enabled, by_budget)
  thread(id, process_id, tid, name, end_ts)    process(id, pid, name, cmdline)
  call_tree(id, parent_id, function_id, depth, calls, total_dur, self_dur)
  problem(id, kind, stake_dur, ts, thread_id, frame_id, summary, advice)
  loss(thread_id, ts, dur, events, reason)    unfinished_frame(name, thread_id, ts, dur)
  capture(ts, dur, zones, frame_mode, frame_selector, is_excerpt)
  probe(function_id, cost_dur)
  thread_state(thread_id, ts, dur, state, cpu, waker_thread_id, cause)
  zone_state, frame_state: those tables with running_dur, runnable_dur and blocked_dur
Sampled: sample, stack, location, stack_function, instruction.
From hookline.h: zone_note, marked_frame, async_span, flow, counter, message, lock, allocation.
Their call stacks: zone_stack, message_stack, allocation_stack.
Memory: process_usage, heap_site, heap_level, and the storage heap_chunk, heap_stack.
From --gpu: gpu_queue, gpu_submission, gpu_wait, gpu_frame, gpu_report, gpu_call, gpu_command,
  gpu_binding, gpu_object.
docs/schema.md has every column, and docs/cookbook.md more queries than this one:
  hookline query run.hlt "SELECT ts, dur FROM zone WHERE name = 'update' AND dur > 5e6")",
          .options = WithFrameOptions({{"FILE", "", kCaptureHelp, &request->file},
                                       {"SQL", "", "A query in SQLite's dialect", &request->sql},
                                       FormatOption(request->format)},
                                      request->frames),
          .run = [request] { return Query(*request); }};
}

}  // namespace hookline::cli
