// Chrome's Trace Event Format, which Perfetto, speedscope and chrome://tracing read.

#include <algorithm>
#include <map>

#include "chrome/own_events.h"
#include "export/formats.h"
#include "export/perfetto_events.h"
#include "export/source.h"
#include "hookline/support/safe_text.h"

namespace hookline::db::exports {
namespace {

using Windows = std::vector<core::Window>;

// As B and E events. X would be shorter, but leaves the parent of a zone of no length to a guess.
void AddZones(const Database& database, const Windows& windows, EventList& events) {
  struct OpenZone {
    uint32_t thread_id;
    uint64_t end_ts;
    const std::string* name;
    bool unfinished;
  };
  std::vector<OpenZone> open;
  const std::string unfinished = fmt::format(R"(,"args":{{"{}":true}})", chrome::kUnfinishedArg);
  const auto close_down_to = [&](size_t depth) {
    for (; open.size() > depth; open.pop_back()) {
      const OpenZone& zone = open.back();
      events.Add("E", zone.thread_id, zone.end_ts, R"(,"name":)", *zone.name,
                 zone.unfinished ? std::string_view(unfinished) : "");
    }
  };
  Functions functions(database, ForJson);
  ForEachZone(database, windows, [&](const core::ZoneColumns& zones, size_t row) {
    close_down_to(zones.depth[row]);
    const std::string& name = functions[zones.function_id[row]].name;
    events.Add("B", zones.thread_id[row], zones.ts[row], R"(,"name":)", name);
    open.push_back({zones.thread_id[row], static_cast<uint64_t>(zones.ts[row]) + zones.dur[row],
                    &name, zones.unfinished[row] != 0});
  });
  close_down_to(0);
}

// A condition on `from_ts` and `to_ts` that all rows in the windows meet, and few others. It spares
// SQLite the work of a row's other columns.
std::string NearSql(Windows windows) {
  constexpr size_t kMostRanges = 16;
  std::ranges::sort(windows, {}, &core::Window::from_ts);
  std::string sql = "0";
  const size_t step = (windows.size() / kMostRanges) + 1;
  for (size_t i = 0; i < windows.size(); i += step) {
    const std::span part = std::span(windows).subspan(i, std::min(step, windows.size() - i));
    sql += fmt::format(" OR (from_ts < {} AND coalesce(to_ts >= {}, 1))",
                       std::ranges::max(part, {}, &core::Window::to_ts).to_ts, part[0].from_ts);
  }
  return sql;
}

// Visits the rows that reach into the windows. `sql` gives `thread_id`, `from_ts` and `to_ts`
// first.
void ForEachRowIn(const Connection& connection, const Windows& windows, std::string_view sql,
                  const std::function<void(const Statement&)>& visit) {
  for (Statement row(connection, fmt::format("SELECT * FROM ({}) WHERE thread_id IS NULL OR {}",
                                             sql, NearSql(windows)));
       row.Step();) {
    const int64_t thread_id = row.Int(0);
    const int64_t ts = row.Int(1);
    const auto window = std::ranges::upper_bound(
        windows, std::pair(thread_id, ts), {},
        [](const core::Window& each) { return std::pair(int64_t{each.thread_id}, each.to_ts); });
    if (!row.OptionalInt(0) ||
        (window != windows.end() && window->thread_id == thread_id &&
         (window->from_ts <= ts || window->from_ts < row.OptionalInt(2).value_or(INT64_MAX)))) {
      visit(row);
    }
  }
}

// Each row has a thread, start, end, last thread, category, name, id and arguments. Spans with one
// category and id must nest whatever their names, so those that may not differ in one of the two.
constexpr const char* kSpansSql = R"(
  SELECT thread_id, ts AS from_ts, ts + dur AS to_ts, thread_id AS end_thread_id, '{0}', name, id,
         json_object('frame', id) FROM frame
  UNION ALL
  SELECT thread_id, ts, ts + dur, end_thread_id, '{0}', name, -rowid, json_object('key', key)
  FROM marked_frame WHERE name NOT IN (SELECT name FROM frame WHERE zone_id IS NULL)
  UNION ALL
  SELECT thread_id, ts, ts + dur, end_thread_id, 'span.' || name, name, key, json_object()
  FROM async_span
  UNION ALL
  SELECT thread_id, ts, ts + wait_dur, thread_id, 'lock', 'wait: ' || lock.name, lock.rowid,
         json_object('address', printf('0x%x', address), 'tid', own.tid, 'holder_tid', holder.tid)
  FROM lock LEFT JOIN thread own ON own.id = thread_id
            LEFT JOIN thread holder ON holder.id = holder_thread_id
  UNION ALL
  SELECT thread_id, ts + wait_dur, ts + wait_dur + hold_dur, thread_id, 'lock',
         'hold: ' || lock.name, lock.rowid, json_object('address', printf('0x%x', address), 'tid', tid)
  FROM lock LEFT JOIN thread ON thread.id = thread_id WHERE hold_dur IS NOT NULL)";

std::string IdOf(const Statement& row, int column) {
  return fmt::format(R"("0x{:x}")", static_cast<uint64_t>(row.Int(column)));
}

void AddSpans(const Connection& connection, const Windows& windows, EventList& events) {
  ForEachRowIn(connection, windows, fmt::format(kSpansSql, chrome::kFrameCategory),
               [&](const auto& row) {
                 const std::string members =
                     fmt::format(R"(,"cat":{},"name":{},"id2":{{"local":{}}})",
                                 ForJson(row.Bytes(4)), ForJson(row.Bytes(5)), IdOf(row, 6));
                 events.Add("b", row.Int(0), row.Int(1), members, R"(,"args":)", row.Bytes(7));
                 if (row.OptionalInt(2)) events.Add("e", row.Int(3), row.Int(2), members);
               });
}

// A flow's id holds in every process, so its category keeps the processes apart.
void AddFlows(const Connection& connection, const Windows& windows, EventList& events) {
  ForEachRowIn(connection, windows,
               fmt::format(R"(
      SELECT thread_id, ts AS from_ts, ts AS to_ts, process_id, flow.name, key,
             CASE step WHEN 1 THEN 's' WHEN count(*) OVER same THEN 'f' ELSE 't' END
      FROM flow JOIN thread ON thread.id = thread_id
      WHERE key IN (SELECT key FROM (SELECT key, ts AS from_ts, ts AS to_ts FROM flow) WHERE {})
      WINDOW same AS (PARTITION BY process_id, flow.name, key) ORDER BY flow.rowid)",
                           NearSql(windows)),
               [&](const Statement& row) {
                 events.Add(row.Bytes(6), row.Int(0), row.Int(1), R"(,"bp":"e","cat":"flow.)",
                            row.Int(3), R"(","name":)", ForJson(row.Bytes(4)), R"(,"id":)",
                            IdOf(row, 5));
               });
}

void AddPoints(const Connection& connection, const Windows& windows, EventList& events) {
  // JSON has neither NaN, which SQLite stores as NULL, nor infinities.
  ForEachRowIn(connection, windows,
               R"(
      SELECT thread_id, ts AS from_ts, ts AS to_ts, name, value + 0.0 FROM counter
      WHERE abs(value) < 1e999)",
               [&](const Statement& row) {
                 events.Add("C", row.Int(0), row.Int(1), R"(,"name":)", ForJson(row.Bytes(3)),
                            fmt::format(R"(,"args":{{"value":{}}})", std::get<double>(row.Get(4))));
               });
  ForEachRowIn(connection, windows,
               "SELECT thread_id, ts AS from_ts, ts AS to_ts, text FROM message",
               [&](const Statement& row) {
                 events.Add("i", row.Int(0), row.Int(1), R"(,"s":"t","cat":"message","name":)",
                            ForJson(row.Bytes(3)));
               });
  ForEachRowIn(connection, windows, R"(
      SELECT thread_id, ts AS from_ts, ts + dur AS to_ts, 'loss: ' || reason,
             iif(thread_id IS NULL, 'g', 't'), json_object('dur_ns', dur + 0, 'events', events + 0) FROM loss)",
               [&](const Statement& row) {
                 events.Add("i", row.OptionalInt(0), row.Int(1), R"(,"s":")", row.Bytes(4),
                            R"(","cat":")", chrome::kLossCategory, R"(","name":)",
                            ForJson(row.Bytes(3)), R"(,"args":)", row.Bytes(5));
               });
}

// A counter belongs to a process, so each row goes through one thread of its process.
void AddUsage(const Connection& connection, const Windows& windows, EventList& events) {
  Statement select_process(connection, "SELECT process_id FROM thread WHERE id = ?");
  std::map<int64_t, Windows> times_by_process;
  for (const core::Window& window : windows) {
    if (!select_process.Bind(window.thread_id).Step()) continue;
    times_by_process[select_process.Int(0)].push_back(window);
  }
  for (auto& [process_id, times] : times_by_process) {
    std::ranges::sort(times, {}, &core::Window::from_ts);
    for (size_t i = 1; i < times.size(); ++i) {
      times[i].to_ts = std::max(times[i].to_ts, times[i - 1].to_ts);
    }
  }
  for (Statement row(connection, R"(
         SELECT process_id, ts, ts + dur, name, CASE kind
           WHEN 1 THEN rss_bytes / 1e6
           WHEN 2 THEN round((1e9 * minor_faults + 1e9 * major_faults) / dur)
           ELSE round(100.0 * cpu_dur / dur) END
         FROM process_usage CROSS JOIN (
           SELECT 1 AS kind, 'RSS (MB)' AS name UNION ALL SELECT 2, 'Page faults a second'
           UNION ALL SELECT 3, 'CPU load (%)') WHERE dur > 0
         UNION ALL SELECT process_id, ts, ts, 'Heap (MB)', live_bytes / 1e6 FROM heap_level)");
       row.Step();) {
    const Windows& times = times_by_process[row.Int(0)];
    const auto time = std::ranges::upper_bound(times, row.Int(1), {}, &core::Window::to_ts);
    if (time == times.end() || time->from_ts > row.Int(2)) continue;
    events.Add("C", time->thread_id, row.Int(1), R"(,"name":)", ForJson(row.Bytes(3)),
               fmt::format(R"(,"args":{{"value":{}}})", std::get<double>(row.Get(4))));
  }
}

}  // namespace

void WritePerfetto(const Database& database, const Scope& scope, Output& out) {
  const Connection& connection = database.connection();
  const Windows windows = WindowsOf(database, scope);
  std::vector<uint32_t> thread_ids(windows.size());
  std::ranges::transform(windows, thread_ids.begin(), &core::Window::thread_id);

  EventList events(connection, thread_ids, out);
  if (!scope.is_whole() || connection.QueryInt("SELECT is_excerpt FROM capture") != 0)
    events.Add("M", std::nullopt, 0, R"(,"name":")", chrome::kExcerptName, R"(","args":{})");
  AddZones(database, windows, events);
  AddSpans(connection, windows, events);
  AddFlows(connection, windows, events);
  AddPoints(connection, windows, events);
  AddUsage(connection, windows, events);
  events.Close();
}

}  // namespace hookline::db::exports
