#include <fmt/format.h>

#include <array>

#include "hookline/support/duration.h"
#include "hookline/support/numbers.h"
#include "import/problems.h"

namespace hookline::db {
namespace {

struct Remark {
  const char* remark;
  const char* kind;
  const char* stake;  // SQL, for one command.
  const char* one;
  const char* many;
  const char* advice;
};

constexpr auto kRemarks = std::to_array<Remark>({
    {"mergeable", "gpu_barriers", "cpu_dur + coalesce(dur, 0)",
     "barrier follows another with no work between", "barriers follow another with no work between",
     "give each run of barriers as one call, so that the GPU drains once"},
    {"redundant", "gpu_binds", "cpu_dur", "call binds what is already bound",
     "calls bind what is already bound", "remember what is bound, and skip the call"},
    {"clipped", "gpu_clipped", "dur * (1 - 1.0 * primitives_out / primitives_to_clip)",
     "draw loses most of its primitives to clipping",
     "draws lose most of their primitives to clipping",
     "cull before drawing, or split the geometry so that its hidden parts can be left out"},
});

// The innermost label around a command, as the end of a sentence.
std::string LabelAround(const Connection& connection, int64_t id) {
  Statement row(connection, "SELECT parent_id, kind, name FROM gpu_command WHERE id = ?");
  for (; row.Bind(id).Step(); id = row.Int(0)) {
    if (row.Bytes(1) == "label") return fmt::format(" under '{}'", row.Bytes(2));
    if (row.Int(0) >= id) break;
  }
  return "";
}

// With `max`, SQLite takes the bare columns from the worst row.
void AddRemarks(const Connection& connection, std::vector<Problem>& problems) {
  for (const Remark& each : kRemarks) {
    Statement row = connection.Query(fmt::format(R"(
      SELECT count(*), total({0}), max(coalesce({0}, 0)), c.id, name, coalesce(c.ts, r.ts), frame_id,
             count(DISTINCT r.id), primitives_out, primitives_to_clip
      FROM (SELECT id, ts, frame_id FROM gpu_report WHERE kind = 'frame') r
      JOIN gpu_command c ON report_id = r.id WHERE remark = ?)",
                                                 each.stake),
                                     std::string_view(each.remark));
    if (!row.Step() || row.Int(0) == 0) continue;
    std::string worst = row.Text(4) + LabelAround(connection, row.Int(3));
    if (row.OptionalInt(9))
      worst +=
          fmt::format(", with {} left of {}", FormatCount(row.Int(8)), FormatCount(row.Int(9)));
    problems.push_back(
        {.kind = each.kind,
         .stake_dur = row.Int(1),
         .ts = row.Int(5),
         .frame_id = row.OptionalInt(6),
         .summary = fmt::format("in {}, {}; the worst is {}",
                                FormatCount(row.Int(7), "captured frame", "captured frames"),
                                FormatCount(row.Int(0), each.one, each.many), worst),
         .advice = fmt::format("{}; see `hookline profile --by gpu-commands --function {}`",
                               each.advice, each.remark)});
  }
}

void AddIdleWaits(const Connection& connection, std::vector<Problem>& problems) {
  for (Statement row(connection, R"(
         SELECT name, total(dur), count(DISTINCT frame_id), max(dur), ts, thread_id, frame_id
         FROM gpu_wait WHERE name GLOB '*WaitIdle' AND frame_id NOT NULL GROUP BY name)");
       row.Step();) {
    problems.push_back(
        {.kind = "gpu_idle",
         .stake_dur = row.Int(1),
         .ts = row.Int(4),
         .thread_id = row.Int(5),
         .frame_id = row.Int(6),
         .summary =
             fmt::format("{} is called within {}; the longest wait was {}", row.Bytes(0),
                         FormatCount(row.Int(2), "frame", "frames"), FormatDuration(row.Int(3))),
         .advice = "wait instead for the fence of an earlier frame, so that the CPU and the GPU "
                   "work at the same time"});
  }
}

std::string WhatWasInFlight(const Connection& connection, int64_t report_id) {
  // A command says more than the zone around it, and one with a pipeline most of all.
  Statement row = connection.Query(R"(
    SELECT id, name, pipeline, shaders, count(pipeline) OVER () FROM gpu_command
    WHERE report_id = ? AND progress = 'in flight' AND kind != 'state'
    ORDER BY pipeline IS NULL, kind != 'command buffer', id)",
                                   report_id);
  if (!row.Step()) {
    return connection.QueryInt("SELECT 1 FROM gpu_command WHERE report_id = ? AND progress = ?",
                               report_id, std::string_view("not begun"))
               ? "its next work had not begun, and may be waiting for a semaphore"
               : "no work was pending";
  }
  std::string text = "in flight: " + row.Text(1) + LabelAround(connection, row.Int(0));
  if (row.Int(4) > 0) text += fmt::format(" with pipeline {} ({})", row.Bytes(2), row.Bytes(3));
  if (row.Int(4) > 1) text += fmt::format(", and {} more", FormatCount(row.Int(4) - 1));
  return text;
}

// A queue went on if something that was pending as it stopped ended after the report.
void AddHangs(const Connection& connection, std::vector<Problem>& problems) {
  for (Statement row(connection, R"(
         SELECT id, kind, ts, frame_id, max(dur, (SELECT ts + dur FROM capture) - ts),
                (SELECT min(s.ts + s.dur) - r.ts FROM gpu_submission s JOIN thread t ON t.id = thread_id
                 WHERE t.process_id = r.process_id AND submit_ts <= r.ts AND s.ts + s.dur >= r.ts + r.dur)
         FROM gpu_report r WHERE kind != 'frame' ORDER BY id LIMIT 20)");
       row.Step();) {
    const int64_t dur = row.OptionalInt(5).value_or(row.Int(4));
    const std::string event =
        row.Bytes(1) != "timeout"
            ? "the device was lost"
            : fmt::format("a queue made no progress for {}{}", FormatDuration(dur),
                          row.OptionalInt(5) ? ", and then went on" : ", until the capture ended");
    problems.push_back(
        {.kind = "gpu_hang",
         .stake_dur = dur,
         .ts = row.Int(2),
         .frame_id = row.OptionalInt(3),
         .summary = event + "; " + WhatWasInFlight(connection, row.Int(0)),
         .advice = "see `hookline profile --by gpu-hang`; recording with --gpu-breadcrumbs narrows "
                   "it to a command or a render pass"});
  }
}

}  // namespace

void AddGpuProblems(const Connection& connection, std::vector<Problem>& problems) {
  for (const auto add : {AddRemarks, AddIdleWaits, AddHangs}) add(connection, problems);
}

}  // namespace hookline::db
