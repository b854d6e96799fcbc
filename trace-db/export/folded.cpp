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
  ForEachStack(CallTreeOf(database, scope),
               [&](std::span<const uint32_t> stack, const core::CallNode& node) {
                 if (node.self_dur <= 0) return;
                 for (const uint32_t caller : stack.first(stack.size() - 1)) {
                   out.Write(functions[caller].name, ";");
                 }
                 out.Write(functions[stack.back()].name, " ", node.self_dur, "\n");
               });
}

}  // namespace hookline::db::exports
