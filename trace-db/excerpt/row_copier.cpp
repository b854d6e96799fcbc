#include "excerpt/row_copier.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <variant>

#include "analysis/heap_chunks.h"
#include "excerpt/heap_copier.h"

namespace hookline::db::excerpt {
namespace {

std::vector<std::string> ColumnsOf(const Connection& connection, std::string_view table) {
  return connection.QueryTexts(fmt::format("SELECT name FROM pragma_table_info('{}')", table));
}

class RowCopier {
 public:
  using Filter = std::function<bool(const Statement&)>;

  RowCopier(const Connection& source, const ZoneCopier& zones, const Connection& target)
      : source_(source), zones_(zones), target_(target), threads_(zones.threads_with_zones()) {}

  // `keep` sees the values of `keys` as a row's first three columns.
  void Copy(std::string_view table, std::string_view keys, const Filter& keep) {
    constexpr int kKeys = 3;
    const std::vector<std::string> columns = ColumnsOf(target_, table);
    const std::string names = fmt::to_string(fmt::join(columns, ", "));
    Statement insert(target_, fmt::format("INSERT INTO {} ({}) VALUES ({})", table, names,
                                          fmt::join(std::string(columns.size(), '?'), ", ")));
    // Most rows are passed over, so the rest of one is read only if it is kept.
    Statement row(source_, fmt::format("SELECT {} FROM {} WHERE rowid = ?", names, table));
    for (Statement key(source_, fmt::format("SELECT {}, rowid FROM {} NOT INDEXED", keys, table));
         key.Step();) {
      if (!keep(key) || !row.Bind(key.Int(kKeys)).Step()) continue;
      insert.Bind();
      for (int i = 0; i < std::ssize(columns); ++i) {
        if (columns[i].ends_with("thread_id")) threads_.insert(row.Int(i));
        if (columns[i] == "stack_id") stacks_.insert(row.Int(i));
        if (columns[i] == "zone_id") {
          insert.BindAt(i + 1, zones_.NewId(row.Int(i)));
        } else {
          std::visit([&](const auto& value) { insert.BindAt(i + 1, value); }, row.Get(i));
        }
      }
      insert.Step();
    }
  }

  void NameThread(int64_t id) { threads_.insert(id); }
  // Whether a zone or a row that was copied refers to it.
  [[nodiscard]] bool NamesThread(int64_t id) const { return threads_.contains(id); }

  [[nodiscard]] const std::set<int64_t>& stacks() const { return stacks_; }
  [[nodiscard]] const Connection& source() const { return source_; }

 private:
  const Connection& source_;
  const ZoneCopier& zones_;
  const Connection& target_;
  std::set<int64_t> threads_;
  std::set<int64_t> stacks_;
};

// Those of the rows copied so far, with their code.
void CopyStacks(RowCopier& rows) {
  // Copies these rows of `table` and those that they lead to by `link`. Returns their `key`s.
  const auto copy = [&](const char* table, const char* link, const char* key,
                        std::set<int64_t> ids) {
    std::set<int64_t> keys;
    Statement select(rows.source(),
                     fmt::format("SELECT {}, {} FROM {} WHERE id = ?", link, key, table));
    for (int64_t id : std::vector(ids.begin(), ids.end())) {
      while (select.Bind(id).Step()) {
        keys.insert(select.Int(1));
        id = select.Int(0);
        if (!ids.insert(id).second) break;
      }
    }
    rows.Copy(table, "id, 0, 0", [&](const Statement& row) { return ids.contains(row.Int(0)); });
    return keys;
  };
  const std::set functions = copy("location", "inlined_at_id", "function_id",
                                  copy("stack", "parent_id", "location_id", rows.stacks()));
  const auto is_used = [&](const Statement& row) { return functions.contains(row.Int(0)); };
  rows.Copy("stack_function", "id, 0, 0", is_used);
  rows.Copy("instruction", "function_id, 0, 0", is_used);
}

// A report goes with the frame or the time that it is about, and always whole.
void CopyGpuRows(RowCopier& rows, const Extent& extent, const Connection& target) {
  const auto meets = [&](const Statement& row) {
    return extent.Meets(row.Int(0), row.Int(1), row.Int(2));
  };
  const auto copy_if_in = [&](const char* table, const std::string& key, const char* parent) {
    Statement find(target, fmt::format("SELECT 1 FROM {} WHERE id = ?", parent));
    rows.Copy(table, key + ", 0, 0",
              [&](const Statement& row) { return find.Bind(row.Int(0)).Step(); });
  };
  rows.Copy("gpu_submission", "0, submit_ts, coalesce(ts + dur, submit_ts)", meets);
  rows.Copy("gpu_wait", "thread_id, ts, ts + dur", meets);
  rows.Copy("gpu_report", "0, ts + dur / 2, ts + dur / 2", meets);
  copy_if_in("gpu_frame", "frame_id", "frame");
  for (const char* table : {"gpu_call", "gpu_command", "gpu_object"}) {
    copy_if_in(table, "report_id", "gpu_report");
  }
  copy_if_in("gpu_binding", "command_id", "gpu_command");
  rows.Copy("gpu_queue", "thread_id, 0, 0",
            [&](const Statement& row) { return rows.NamesThread(row.Int(0)); });
}

void DescribeCapture(const Connection& source, const Extent& extent, const Connection& target) {
  Statement old(source, "SELECT frame_mode, frame_selector, frame_problem FROM capture");
  old.Step();
  Statement(target, R"(
    UPDATE capture SET frame_mode = nullif(?, ''), frame_selector = nullif(?, ''),
                       frame_problem = nullif(?, ''))")
      .Run(old.Bytes(0), old.Bytes(1), old.Bytes(2));
  Statement(target, "UPDATE thread SET end_ts = min(end_ts, ?)").Run(extent.Whole().to_ts);
  Statement gap(target, "INSERT INTO loss (ts, dur, reason) VALUES (?1, ?2 - ?1, 'left_out')");
  for (size_t i = 1; i < extent.spans.size(); ++i) {
    gap.Run(extent.Padded(extent.spans[i - 1]).to_ts, extent.Padded(extent.spans[i]).from_ts);
  }
}

}  // namespace

void CopyRows(const Connection& source, const Extent& extent, const ZoneCopier& zones,
              const Connection& target) {
  // What the importer made of the cut zones, and of threads that it was not told about.
  target.Execute("DELETE FROM loss; DELETE FROM thread; DELETE FROM process");
  RowCopier rows(source, zones, target);
  const auto meets = [&](const Statement& row) {
    return extent.Meets(row.Int(0), row.Int(1), row.Int(2));
  };
  for (const char* table : {"frame", "unfinished_frame", "marked_frame"}) {
    rows.Copy(table, "thread_id, ts, ts + dur", [&](const Statement& row) {
      return extent.Holds(row.Int(0), row.Int(1), row.Int(2));
    });
  }
  for (const char* table :
       {"allocation", "allocation_stack", "counter", "flow", "message", "message_stack"}) {
    rows.Copy(table, "thread_id, ts, ts", meets);
  }
  rows.Copy("async_span", "thread_id, ts, coalesce(ts + dur, 1 << 62)", meets);
  rows.Copy("lock", "thread_id, ts, ts + coalesce(wait_dur, 0) + coalesce(hold_dur, 0)", meets);
  rows.Copy("loss", "thread_id, ts, ts + dur", meets);
  rows.Copy("thread_state", "thread_id, ts, ts + dur", meets);
  rows.Copy("sample", "thread_id, ts, iif(event = 'blocked', ts + dur, ts)", meets);
  for (const char* table : {"zone_note", "zone_stack"}) {
    rows.Copy(table, "zone_id, 0, 0",
              [&](const Statement& row) { return zones.NewId(row.Int(0)).has_value(); });
  }
  if (!ProcessesWithHeaps(source).empty()) {
    for (const uint32_t thread_id : extent.threads) rows.NameThread(thread_id);
  }
  rows.Copy("heap_stack", "0, 0, 0", [](const Statement&) { return true; });
  CopyStacks(rows);
  CopyGpuRows(rows, extent, target);
  rows.Copy("thread", "id, 0, 0",
            [&](const Statement& row) { return rows.NamesThread(row.Int(0)); });
  std::set<int64_t> processes;
  for (Statement row(target, "SELECT process_id FROM thread"); row.Step();) {
    processes.insert(row.Int(0));
  }
  rows.Copy("process", "id, 0, 0",
            [&](const Statement& row) { return processes.contains(row.Int(0)); });
  rows.Copy("process_usage", "process_id, ts, ts + dur", [&](const Statement& row) {
    return processes.contains(row.Int(0)) && extent.Meets(0, row.Int(1), row.Int(2));
  });
  CopyHeaps(source, extent, target);
  target.Execute("DELETE FROM function_switch WHERE process_id NOT IN (SELECT id FROM process)");
  DescribeCapture(source, extent, target);
}

}  // namespace hookline::db::excerpt
