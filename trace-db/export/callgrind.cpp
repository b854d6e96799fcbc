// https://valgrind.org/docs/manual/cl-format.html

#include <algorithm>
#include <map>

#include "export/formats.h"
#include "export/source.h"
#include "hookline/support/safe_text.h"
#include "hookline/support/text.h"

namespace hookline::db::exports {
namespace {

// Readers take the cost of a function that has callers from its calls alone, so the outermost
// calls need a caller too.
constexpr int64_t kRoot = -1;

struct Calls {
  int64_t count = 0;
  uint64_t dur = 0;
};

struct Costs {
  uint64_t self_dur = 0;
  std::map<uint32_t, Calls> callees;
};

// Readers add up the calls of a function for its inclusive cost. So, unlike in `core::EdgesOf`, a
// call inside any other of the same function has no time, whoever made it.
std::map<int64_t, Costs> CostsOf(const core::CallTree& tree) {
  std::map<int64_t, Costs> costs;
  std::unordered_map<uint32_t, uint32_t> open_calls;
  core::WalkDepthFirst(
      tree,
      [&](uint32_t index, uint32_t depth) {
        const core::CallNode& node = tree[index];
        costs[node.function_id].self_dur += node.self_dur;
        Costs& caller = costs[depth == 0 ? kRoot : int64_t{tree[node.parent].function_id}];
        Calls& calls = caller.callees[node.function_id];
        calls.count += node.calls;
        if (open_calls[node.function_id]++ == 0) calls.dur += node.total_dur;
        return true;
      },
      [&](uint32_t index) { --open_calls[tree[index].function_id]; });
  return costs;
}

// Readers know a function by its file and name alone. They would merge overloads, and count twice
// the time of one that calls another.
std::map<int64_t, FunctionText> DistinctFunctions(const Database& database,
                                                  const std::map<int64_t, Costs>& costs) {
  Functions functions(database, ForTerminal);
  std::map<int64_t, FunctionText> distinct;
  std::map<std::pair<std::string, std::string>, int> uses;
  for (const auto& entry : costs) {
    const int64_t id = entry.first;
    FunctionText& function = distinct[id] =
        id == kRoot ? FunctionText{.name = "(all)"} : functions[id];
    while (const int earlier = uses[{function.file, function.name}]++)
      function.name += fmt::format(" #{}", earlier + 1);
  }
  return distinct;
}

// Gives `(7) name` the first time and `(7)` after. With its own number in front, a name that starts
// like one stays a name.
class NameTable {
 public:
  std::string operator()(std::string_view name) {
    if (Trim(name).empty()) name = "???";
    const auto [entry, is_new] = ids_.try_emplace(std::string(name), ids_.size() + 1);
    return is_new ? fmt::format("({}) {}", entry->second, name)
                  : fmt::format("({})", entry->second);
  }

 private:
  std::unordered_map<std::string, size_t> ids_;
};

}  // namespace

void WriteCallgrind(const Database& database, const Scope& scope, Output& out) {
  const core::CallTree tree = CallTreeOf(database, scope);
  const std::map<int64_t, Costs> all_costs = CostsOf(tree);
  const std::map<int64_t, FunctionText> functions = DistinctFunctions(database, all_costs);
  NameTable modules;
  NameTable files;
  NameTable names;
  const auto introduce = [&](const FunctionText& function, bool is_callee) {
    out.Write(is_callee ? "cob=" : "\nob=", modules(function.module),
              is_callee ? "\ncfi=" : "\nfl=", files(function.file),
              is_callee ? "\ncfn=" : "\nfn=", names(function.name), "\n");
  };

  out.Write("# callgrind format\nversion: 1\ncreator: hookline " HOOKLINE_VERSION "\n");
  for (const std::string& command : database.connection().QueryTexts(
           "SELECT cmdline FROM process WHERE cmdline != '' ORDER BY id LIMIT 1")) {
    out.Write("cmd: ", ForTerminal(command), "\n");
  }
  out.Write("positions: line\nevent: ns : Wall time in nanoseconds\nevents: ns\nsummary: ",
            tree.front().total_dur, "\n");
  for (const auto& [id, costs] : all_costs) {
    const FunctionText& caller = functions.at(id);
    introduce(caller, /*is_callee=*/false);
    out.Write(caller.line, " ", costs.self_dur, "\n");
    for (const auto& [callee_id, calls] : costs.callees) {
      const FunctionText& callee = functions.at(callee_id);
      introduce(callee, /*is_callee=*/true);
      out.Write("calls=", calls.count, " ", callee.line, "\n", caller.line, " ", calls.dur, "\n");
    }
  }
}

}  // namespace hookline::db::exports
