// What only samples can tell: cost by line and by instruction, and which functions deserve hooks.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/heap.h"
#include "analysis/samples.h"
#include "analysis/views.h"
#include "hookline/support/error.h"

namespace hookline::db {
namespace {

struct Cost {
  int64_t self = 0;
  int64_t total = 0;
  int64_t last_stack_id = -1;  // So that recursion counts once.
  const StackFrame* frame = nullptr;

  void Add(int64_t stack_id, int64_t amount, const StackFrame& at, bool is_self) {
    frame = &at;
    if (is_self) self += amount;
    if (std::exchange(last_stack_id, stack_id) != stack_id) total += amount;
  }
};

// Every stack, with its amount.
void ForEachSampled(const StackAmounts& samples, StackReader& reader,
                    const std::function<void(int64_t, int64_t, const StackFrames&)>& visit) {
  for (const auto& [stack_id, sum] : samples) {
    visit(stack_id, sum.amount, reader.FramesOf(stack_id));
  }
}

using Lines = std::map<std::tuple<uint32_t, std::string_view, int64_t>, Cost>;

Table TableOfLines(const std::vector<Cost>& costs) {
  std::vector<Row> rows;
  rows.reserve(costs.size());
  for (const auto& [self, total, stack_id, frame] : costs) {
    const bool is_known = !frame->file.empty();
    rows.push_back({self, total, frame->name, is_known ? Value(frame->file) : Value(),
                    frame->line != 0 ? Value(frame->line) : Value()});
  }
  return TableOf({"self_dur", "total_dur", "name", "file", "line"}, std::move(rows));
}

// `is_self` sees a stack and one of its frames.
std::vector<Cost> CostsByLine(const Database& database, const ViewRequest& request,
                              const StackAmounts& samples, StackReader& reader,
                              const std::function<const StackFrame&(const StackFrames&)>& self_of) {
  const auto is_wanted = FunctionTest(database, request);
  Lines lines;
  ForEachSampled(samples, reader, [&](int64_t id, int64_t amount, const auto& frames) {
    const StackFrame* self = &self_of(frames);
    for (const StackFrame* frame : frames) {
      if (!is_wanted(frame->function_id)) continue;
      lines[{frame->function_id, frame->file, frame->line}].Add(id, amount, *frame, frame == self);
      if (frame == self) self = nullptr;
    }
  });
  std::vector<Cost> costs;
  costs.reserve(lines.size());
  for (const auto& [key, cost] : lines) costs.push_back(cost);
  return costs;
}

const StackFrame& Innermost(const StackFrames& frames) { return *frames.back(); }

}  // namespace

Table LinesView(const Database& database, const ViewRequest& request, const StackAmounts& samples) {
  StackReader reader(database.connection());
  std::vector<Cost> costs = CostsByLine(database, request, samples, reader, CallSiteOf);
  std::ranges::sort(costs, {}, [](const Cost& cost) {
    return std::tuple(-cost.self, -cost.total, cost.frame->function_id, cost.frame->line);
  });
  costs.resize(std::min<size_t>(costs.size(), request.top));
  return TableOfLines(costs);
}

Table SourceView(const Database& database, const ViewRequest& request,
                 const StackAmounts& samples) {
  StackReader reader(database.connection());
  return TableOfLines(CostsByLine(database, request, samples, reader, Innermost));
}

Table DisassemblyView(const Database& database, const ViewRequest& request,
                      const StackAmounts& samples) {
  const auto is_wanted = FunctionTest(database, request);
  StackReader reader(database.connection());
  std::map<std::pair<uint32_t, int64_t>, Cost> costs;  // By function and address.
  ForEachSampled(samples, reader, [&](int64_t id, int64_t amount, const auto& frames) {
    bool is_self = true;
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
      if ((*frame)->is_inlined) continue;
      if (is_wanted((*frame)->function_id)) {
        costs[{(*frame)->function_id, (*frame)->address}].Add(id, amount, **frame, is_self);
      }
      is_self = false;
    }
  });

  std::vector<Row> rows;
  Statement row(database.connection(), R"(
    SELECT DISTINCT address, text, file, line FROM instruction WHERE function_id = ?
    ORDER BY address DESC)");
  for (const uint32_t function_id : FunctionsOf(database, request)) {
    constexpr int64_t kLongestInstruction = 15;
    const auto first = std::ssize(rows);
    // From the end, so that each takes the callers' addresses that lie inside it.
    for (row.Bind(function_id - kStackFunction); row.Step();) {
      Cost sum;
      for (auto at = costs.lower_bound({function_id, row.Int(0)});
           at != costs.end() &&
           at->first < std::pair(function_id, row.Int(0) + kLongestInstruction);
           at = costs.erase(at)) {
        sum.self += at->second.self;
        sum.total += at->second.total;
      }
      rows.push_back({sum.self, sum.total, fmt::format("{:x}", row.Int(0)), row.Get(1), row.Get(2),
                      row.Get(3)});
    }
    std::reverse(rows.begin() + first, rows.end());
  }
  if (rows.empty()) {
    Fail("the capture has no code of '{}': it was inlined, or seldom found running",
         request.function);
  }
  return TableOf({"self_dur", "total_dur", "address", "instruction", "file", "line"},
                 std::move(rows));
}

Table HotView(const Database& database, const ViewRequest& request, const StackAmounts& samples) {
  constexpr int64_t kLeastPercent = 2;
  const Connection& connection = database.connection();
  // What the budget muted is called too often to be recorded completely.
  Statement hooks(connection, R"(
    SELECT count(*), total(EXISTS (SELECT * FROM function_switch WHERE function_id = id AND by_budget))
    FROM function WHERE name = ?)");
  std::map<std::string_view, Cost> costs;
  std::set<std::string_view> called;  // And not only inlined.
  int64_t whole = 0;
  StackReader reader(connection);
  ForEachSampled(samples, reader, [&](int64_t id, int64_t amount, const auto& frames) {
    whole += amount;
    for (const StackFrame* frame : frames) {
      if (frame->IsSystem() || frame->name.ends_with(')') || frame->name == "_start") continue;
      costs[frame->name].Add(id, amount, *frame, frame == frames.back());
      if (!frame->is_inlined) called.insert(frame->name);
    }
  });
  std::vector<Cost> ranking;
  const auto is_wanted = FunctionTest(database, request);
  const bool has_hooks = connection.QueryInt("SELECT 1 FROM function LIMIT 1").has_value();
  for (const auto& [name, cost] : costs) {
    if (cost.total < whole / 100 * kLeastPercent || !is_wanted(cost.frame->function_id)) continue;
    hooks.Bind(name).Step();
    if (has_hooks ? hooks.Int(0) > 0 && hooks.Int(1) == 0 : called.contains(name)) {
      ranking.push_back(cost);
    }
  }
  std::ranges::sort(ranking, {}, [](const Cost& cost) {
    return std::pair(-cost.total, cost.frame->function_id);
  });
  std::vector<Row> rows;
  for (const Cost& cost : ranking) {
    if (std::ssize(rows) < request.top) rows.push_back({cost.total, cost.self, cost.frame->name});
  }
  return TableOf({"total_dur", "self_dur", "name"}, std::move(rows));
}

Table ForSamples(Table table, const SampleKind& kind, const StackAmounts& samples) {
  double whole = 0;
  for (const auto& [stack_id, sum] : samples) {
    whole += static_cast<double>(sum.amount);
  }
  const bool is_time = kind.is_time();
  const char* const unit = HeapMeasureNamed(kind.name()) != nullptr ? "bytes" : "count";
  std::vector<std::string> columns = {"percent"};
  std::vector<size_t> kept;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    std::string column = table.columns[i];
    if (column == "calls" || column == "partial") continue;
    if (!is_time && column.ends_with("_dur")) column.replace(column.size() - 3, 3, unit);
    columns.push_back(std::move(column));
    kept.push_back(i);
  }
  return {std::move(columns), [=, next = std::move(table.next), all = Row()](Row& row) mutable {
            if (!next(all)) return false;
            const auto first = static_cast<double>(std::get<int64_t>(all.front()));
            row = {std::round(10'000 * first / std::max(whole, 1.0)) / 100};
            for (const size_t i : kept) row.push_back(std::move(all[i]));
            return true;
          }};
}

}  // namespace hookline::db
