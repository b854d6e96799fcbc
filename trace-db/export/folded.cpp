// A line for each stack, as flamegraph.pl reads them: `main;tick;update 1200`.

#include "export/formats.h"
#include "export/source.h"
#include "hookline/support/safe_text.h"

namespace hookline::db::exports {
namespace {

// The format has no escapes, so what a reader would take for syntax is spelt as `\xNN`.
std::string ForFolded(std::string_view text) {
  const std::string name = ForTerminal(text);
  // A number at the end would be read as the first count of a differential profile.
  const size_t before_number = name.find_last_not_of("0123456789.");
  std::string safe;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool is_syntax = name[i] == ';' || (name[i] == '#' && i == 0) ||
                           (name[i] == ' ' && (i == 0 || i == before_number));
    safe += is_syntax ? fmt::format("\\x{:02x}", static_cast<int>(name[i])) : name.substr(i, 1);
  }
  return safe;
}

}  // namespace

void WriteFolded(const Database& database, const Scope& scope, Output& out) {
  Functions functions(database, ForFolded);
  std::string line;
  std::vector<size_t> ends = {0};  // Of each name in `line`, after its semicolon.
  ForEachStack(CallTreeOf(database, scope), [&](auto stack, size_t kept, const auto& node) {
    ends.resize(kept + 1);
    line.resize(ends.back());
    for (const uint32_t id : stack.subspan(kept)) {
      ends.push_back(line.append(functions[id].name).append(";").size());
    }
    if (node.self_dur <= 0) return;
    out.Write(std::string_view(line).substr(0, line.size() - 1), " ", node.self_dur, "\n");
  });
}

}  // namespace hookline::db::exports
