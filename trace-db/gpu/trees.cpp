// Gives the items of GPU reports their parents, their state and their findings.

#include <optional>
#include <utility>
#include <vector>

#include "gpu/bound_state.h"
#include "gpu/gpu_sink.h"

namespace hookline::db {
namespace {

// Fewer primitives than this are not worth culling on the CPU.
constexpr int64_t kFewestPrimitives = 64;

// Takes a tree's nodes, parents first.
class Ancestry {
 public:
  // Returns the node's parent. A depth that skips a level is made good.
  std::optional<int64_t> Enter(int64_t id, int64_t depth) {
    path_.resize(std::min<size_t>(depth, path_.size()));
    path_.push_back(id);
    return path_.size() > 1 ? std::optional(path_.rbegin()[1]) : std::nullopt;
  }
  [[nodiscard]] size_t depth() const { return path_.size() - 1; }

 private:
  std::vector<int64_t> path_;
};

void WriteCalls(const Connection& connection) {
  Statement insert(connection, R"(
    INSERT INTO gpu_call SELECT ?, report_id, ?, ?, name, parameters, result, tid, ts, cpu_dur
    FROM gpu_item WHERE rowid = ?)");
  Ancestry ancestry;
  int64_t id = 0;
  for (Statement row(connection,
                     "SELECT rowid, depth FROM gpu_item WHERE kind = 'call' ORDER BY report_id, 1");
       row.Step();) {
    const std::optional<int64_t> parent = ancestry.Enter(++id, row.Int(1));
    insert.Run(id, parent, ancestry.depth(), row.Int(0));
  }
}

void WriteCommands(const Connection& connection) {
  Statement insert(connection, R"(
    INSERT INTO gpu_command
    SELECT ?, report_id, ?, ?, kind, name, parameters, iif(parameters NOT NULL, cpu_dur, NULL), ts,
           dur, pipeline, shaders, s0, s1, s2, s3, s4, s5, progress, coalesce(nullif(?, ''), result)
    FROM gpu_item WHERE rowid = ?)");
  Ancestry ancestry;
  BoundState state(connection);
  std::vector<int64_t> buffer_depths;
  bool follows_barrier = false;
  int64_t id = 0;
  for (Statement row(connection, R"(
         SELECT rowid, depth, kind, name, parameters, s3, s4 FROM gpu_item
         WHERE kind NOT IN ('call', 'object') ORDER BY report_id, submission, 1)");
       row.Step();) {
    const std::optional<int64_t> parent = ancestry.Enter(++id, row.Int(1));
    const std::string_view kind = row.Bytes(2);
    const bool leaves_buffer =
        std::erase_if(buffer_depths, [&row](int64_t depth) { return depth >= row.Int(1); }) != 0;
    if (kind == "command buffer") buffer_depths.push_back(row.Int(1));
    if (leaves_buffer || kind == "command buffer") {
      state.Clear(id - 1);
      follows_barrier = false;
    }
    std::string_view remark;
    if (kind == "state") {
      if (state.Set(id, row.Text(3), row.Text(4))) remark = "redundant";
    } else if (kind != "label" && row.Bytes(3).find("Label") == std::string_view::npos) {
      if (std::exchange(follows_barrier, kind == "barrier") && kind == "barrier")
        remark = "mergeable";
      if (row.Int(5) >= kFewestPrimitives && 3 * row.Int(6) < row.Int(5)) remark = "clipped";
    }
    insert.Run(id, parent, ancestry.depth(), remark, row.Int(0));
  }
  state.Clear(id);
}

}  // namespace

void WriteGpuTrees(const Connection& connection) {
  WriteCalls(connection);
  WriteCommands(connection);
  connection.Execute(R"(
    INSERT INTO gpu_object SELECT report_id, result, name, shaders, parameters FROM gpu_item
    WHERE kind = 'object' AND result NOT NULL GROUP BY report_id, result, name)");
}

}  // namespace hookline::db
