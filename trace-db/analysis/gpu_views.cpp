#include <fmt/ranges.h>

#include <memory>

#include "analysis/scoped_frames.h"
#include "analysis/views.h"
#include "hookline/support/error.h"
#include "sqlite.h"

namespace hookline::db {
namespace {

Table TableFrom(Statement statement) {
  const auto rows = std::make_shared<Rows>(std::move(statement));
  return {rows->ColumnNames(), [rows](Row& row) { return rows->Next(row); }};
}

// SQL: whether `frame_id` is one that the request chooses.
std::string IsChosenFrame(const Database& database, const ViewRequest& request) {
  const Scope& scope = request.scope;
  if (!scope.threads.empty() || scope.from_ns || scope.to_ns)
    Fail("the view {} can be narrowed to frames, but not to threads or times", request.view);
  if (!scope.has_frames()) return "1";
  std::vector<int64_t> ids;
  for (const ScopedFrame& frame : FramesOf(database, scope)) ids.push_back(frame.id);
  return fmt::format("frame_id IN ({})", fmt::join(ids, ","));
}

// SQL: whether `report_id` is.
std::string IsChosenReport(const Database& database, const ViewRequest& request, bool of_hangs) {
  const std::string reports = fmt::format("SELECT id FROM gpu_report WHERE kind {} 'frame' AND {}",
                                          of_hangs ? "!=" : "=", IsChosenFrame(database, request));
  if (!database.connection().QueryInt(reports)) {
    Fail("{} has {}{}", database.connection().shown_path(),
         request.scope.has_frames() ? "in those frames " : "",
         of_hangs ? "no GPU hang"
                  : "no frame in depth; record with --gpu-frame N, or use `hookline ctl PID "
                    "gpu-frame` under --gpu");
  }
  return fmt::format("report_id IN ({})", reports);
}

constexpr std::string_view kReportColumns =
    "report_id, (SELECT frame_id FROM gpu_report r WHERE r.id = report_id) AS frame_id";
// The row that the recorder adds to a report that lacks items. No search hides it.
constexpr std::string_view kIsCutShort = "(name GLOB '(cut short: *')";

// A tree is never cut to `top`. A search keeps what matches, and all above and below that.
Table TreeTable(const Database& database, const ViewRequest& request, std::string_view table,
                std::string_view columns, std::string_view searched, bool of_hangs = false) {
  return TableFrom(
      database.connection().Query(fmt::format(R"(
        WITH RECURSIVE found(id) AS (
          SELECT id FROM {0} WHERE {1}
            AND ({4} OR instr(lower(printf('%s %s %s %s %s', {2})), lower(?1)))),
        above(id) AS (SELECT * FROM found UNION SELECT parent_id FROM {0} JOIN above USING (id)),
        below(id) AS (SELECT * FROM found
                      UNION SELECT {0}.id FROM {0} JOIN below ON parent_id = below.id)
        SELECT {5}, {3} FROM {0}
        WHERE {1} AND (?1 = '' OR id IN above OR id IN below) ORDER BY id)",
                                              table, IsChosenReport(database, request, of_hangs),
                                              searched, columns, kIsCutShort, kReportColumns),
                                  request.function));
}

constexpr std::string_view kSearchedInCommands = "name, parameters, pipeline, shaders, remark";

}  // namespace

Table GpuFramesView(const Database& database, const ViewRequest& request) {
  if (!database.connection().QueryInt("SELECT 1 FROM gpu_frame"))
    Fail("{} has no frames with GPU work; record with --gpu", database.connection().shown_path());
  return TableFrom(database.connection().Query(fmt::format(R"(
    SELECT frame_id, dur AS frame_dur, bound, cpu_dur, wait_dur, busy_dur, gpu_dur,
           (SELECT max(queued_dur) FROM gpu_submission WHERE frame_id = frame.id) AS queued_dur
    FROM gpu_frame JOIN frame ON id = frame_id WHERE {} ORDER BY dur DESC, id LIMIT ?)",
                                                           IsChosenFrame(database, request)),
                                               request.top));
}

Table GpuCallsView(const Database& database, const ViewRequest& request) {
  return TreeTable(database, request, "gpu_call",
                   R"(
    id AS call_id, dur AS cpu_dur, result, depth,
    name || coalesce(' ' || (parameters ->> '$.pLabelInfo.pLabelName'), '') AS name, parameters)",
                   "name, parameters, result");
}

Table GpuCommandsView(const Database& database, const ViewRequest& request) {
  return TreeTable(database, request, "gpu_command",
                   "id AS command_id, dur AS gpu_dur, kind, remark, depth, name, parameters",
                   kSearchedInCommands);
}

Table GpuHangView(const Database& database, const ViewRequest& request) {
  return TreeTable(database, request, "gpu_command",
                   "id AS command_id, progress, depth, name, pipeline, shaders",
                   fmt::format("progress || {}", kSearchedInCommands), /*of_hangs=*/true);
}

Table GpuDrawsView(const Database& database, const ViewRequest& request) {
  return TableFrom(
      database.connection().Query(fmt::format(R"(
        WITH RECURSIVE paths(id, path) AS (
          SELECT id, iif(kind = 'label', name, NULL) FROM gpu_command WHERE {0} AND parent_id IS NULL
          UNION ALL
          SELECT c.id, iif(kind = 'label', coalesce(path || ' > ', '') || name, path)
          FROM paths JOIN gpu_command c ON parent_id = paths.id AND c.id > paths.id)
        SELECT {3},
               id AS command_id, dur AS gpu_dur, vertices_in, primitives_in, primitives_out,
               fragment_invocations AS fragments, name, path AS labels, pipeline, remark
        FROM paths JOIN gpu_command USING (id)
        WHERE {2} OR kind IN ('draw', 'dispatch')
          AND instr(lower(printf('%s %s %s %s %s %s', {1}, path)), lower(?))
        ORDER BY {2} DESC, dur DESC, id LIMIT ?)",
                                              IsChosenReport(database, request, false),
                                              kSearchedInCommands, kIsCutShort, kReportColumns),
                                  request.function, request.top));
}

// A draw does not see what is bound for compute, nor a dispatch what is bound for graphics.
Table GpuStateView(const Database& database, const ViewRequest& request) {
  if (!database.connection().QueryInt("SELECT 1 FROM gpu_command WHERE id = ?", request.command_id))
    Fail("the view gpu-state needs --command-id, with an id that gpu-draws or gpu-hang lists");
  return TableFrom(database.connection().Query(R"(
    SELECT slot, c.id AS command_id, c.name, c.parameters, o.shaders, o.description
    FROM gpu_command user JOIN gpu_binding ON command_id < user.id AND user.id <= last_command_id
    JOIN gpu_command c ON c.id = command_id
    LEFT JOIN gpu_object o ON o.report_id = c.report_id AND o.name = coalesce(
      c.parameters ->> 'pipeline',
      coalesce(c.parameters -> 'pBindDescriptorSetsInfo', c.parameters) -> 'pDescriptorSets' ->>
        (substr(slot, length(rtrim(slot, '0123456789'))) -
         coalesce(c.parameters ->> '$.pBindDescriptorSetsInfo.firstSet', c.parameters ->> 'firstSet')))
    WHERE user.id = ? AND CASE user.kind
      WHEN 'draw' THEN slot LIKE 'PushConstants%' OR
                       (slot NOT LIKE '% compute%' AND slot NOT LIKE '% ray%')
      WHEN 'dispatch' THEN slot LIKE 'PushConstants%' OR
                           slot LIKE iif(user.name LIKE '%Rays%', '% ray%', '% compute%')
      ELSE 1 END
    ORDER BY slot)",
                                               request.command_id));
}

}  // namespace hookline::db
