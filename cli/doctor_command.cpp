#include <algorithm>
#include <array>
#include <memory>

#include "commands.h"
#include "hookline/doctor/binary.h"
#include "hookline/doctor/machine.h"
#include "hookline/support/brief_name.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "row_output.h"
#include "terminal.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

constexpr int kCannotRecordStatus = 1;

struct DoctorRequest {
  std::optional<std::string> binary;
  std::optional<std::string> selector;
  Format format = Format::kTable;
};

std::string NameOf(doctor::Health health) {
  constexpr std::array kNames = {"ok", "limited", "broken"};
  return kNames.at(static_cast<size_t>(health));
}

std::string StatusOf(const doctor::Reason& reason) {
  return reason.instrumented ? "instrumented" : "skipped";
}

int ReportMachine(Format format) {
  const std::vector<doctor::Finding> findings = doctor::ExamineMachine();
  std::vector<Row> rows;
  for (const auto& [check, health, detail, remedy] : findings) {
    rows.push_back({check, NameOf(health), detail});
    if (format != Format::kTable) {
      rows.back().emplace_back(remedy);
    } else if (!remedy.empty()) {
      rows.push_back({"", "", "to mend: " + remedy});
    }
  }
  std::vector<std::string> columns = {"check", "status", "detail"};
  if (format != Format::kTable) columns.emplace_back("remedy");
  PrintRows(format, columns, rows);
  const bool broken =
      std::ranges::count(findings, doctor::Health::kBroken, &doctor::Finding::health) != 0;
  return broken ? kCannotRecordStatus : 0;
}

void PrintSummary(const std::vector<doctor::Function>& functions) {
  const int64_t instrumented = std::ranges::count_if(
      functions, [](const doctor::Function& function) { return function.reason->instrumented; });
  Print(Bold(fmt::format("{} of {} instrumented", FormatCount(instrumented),
                         FormatCount(std::ssize(functions), "function", "functions"))) +
        "\n");
  TextTable table({{}, {"", Align::kLeft}, {"", Align::kLeft}, {"", Align::kLeft}}, "  ");
  for (const auto& [reason, count] : doctor::CountByReason(functions)) {
    table.Add({FormatCount(static_cast<int64_t>(count)), StatusOf(*reason),
               std::string(reason->name), std::string(reason->meaning)});
  }
  table.Flush();
  Print("\n");
}

void PrintFunctions(const std::vector<doctor::Function>& functions, Format format) {
  std::vector<std::string> columns = {"status", "reason", "name", "file", "line"};
  if (format != Format::kTable) columns.emplace_back("symbol");
  auto next = functions.begin();
  PrintRows(format, columns, [&](Row& row) {
    if (next == functions.end()) return false;
    const doctor::Function& function = *next++;
    row = {StatusOf(*function.reason),
           std::string(function.reason->name),
           format == Format::kTable ? BriefName(function.name) : function.name,
           function.file,
           function.line != 0 ? db::Value(int64_t{function.line}) : db::Value(),
           function.symbol};
    row.resize(columns.size());
    return true;
  });
}

int ReportBinary(const DoctorRequest& request) {
  const Selector selector(request.selector.value_or("*"));
  const doctor::Binary binary = doctor::ExamineBinary(*request.binary);
  if (!binary.problem.empty()) Tell(binary.problem);
  const std::vector<doctor::Function> functions =
      request.selector ? doctor::Select(binary, selector) : binary.functions;
  if (request.format == Format::kTable) {
    // A list that says "no flag" thousands of times would bury the message.
    if (!binary.shows_hookline && !request.selector) return kCannotRecordStatus;
    PrintSummary(functions);
    // So would a list of every function, in any real program.
    if (!request.selector) {
      Print("To list functions, add a selector such as 'World::*', 'file:render/*' or '*'.\n");
      return binary.has_zones ? 0 : kCannotRecordStatus;
    }
  }
  PrintFunctions(functions, request.format);
  return binary.has_zones ? 0 : kCannotRecordStatus;
}

}  // namespace

Command DoctorCommand() {
  const auto request = std::make_shared<DoctorRequest>();
  return {.name = "doctor",
          .summary = "Say what works on this machine, or why a function is not a zone",
          .details =
              R"(  hookline doctor                      compilers, clock, shared memory, permissions
  hookline doctor ./game               how many functions are instrumented or skipped, and why
  hookline doctor ./game 'World::Get*' those functions, one by one
Exits 1 if the machine or the binary cannot be recorded.)",
          .options = {{"BINARY", "", "A program or shared library", &request->binary,
                       /*optional=*/true},
                      {"SEL", "", "Only the functions that this selects", &request->selector,
                       /*optional=*/true},
                      FormatOption(request->format)},
          .run = [request] {
            return request->binary ? ReportBinary(*request) : ReportMachine(request->format);
          }};
}

}  // namespace hookline::cli
