#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>

#include "commands.h"
#include "hookline/db/views.h"
#include "hookline/support/brief_name.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/support/text.h"
#include "hookline/viewer/source_file.h"
#include "importing.h"
#include "row_output.h"
#include "scope_options.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

struct ProfileRequest {
  std::string file;
  db::ViewRequest view;
  Format format = Format::kTable;
  db::FrameRule frames;
};

std::string ShownIn(std::string_view column, const std::string& text, BriefNames& brief) {
  return column == "name" || column == "caller" || column == "callee" ? brief(text) : text;
}

// Times get units. Depth becomes indentation, and `partial` a remark on the name.
std::vector<std::string> CellsOf(const std::vector<std::string>& columns, const Row& row,
                                 BriefNames& brief) {
  std::vector<std::string> cells;
  std::string before;
  std::string after;
  for (size_t i = 0; i < row.size(); ++i) {
    const std::string& column = columns[i];
    const auto* number = std::get_if<int64_t>(&row[i]);
    if (const auto* real = std::get_if<double>(&row[i])) {
      cells.push_back(column == "percent" ? fmt::format("{:.1f}%", *real) : FormatMean(*real));
    } else if (number == nullptr) {
      const auto* name = std::get_if<std::string>(&row[i]);
      cells.push_back(name != nullptr
                          ? fmt::format("{}{}{}", before, ShownIn(column, *name, brief), after)
                          : "-");
    } else if (constexpr int64_t kDeepestIndent = 30; column == "depth") {
      before.assign(2 * std::min(*number, kDeepestIndent), ' ');
      if (*number > kDeepestIndent) before += fmt::format("[{}] ", *number);
    } else if (column == "partial") {
      after = *number != 0 ? " (partial)" : "";
    } else {
      cells.push_back(column.ends_with("_dur")                      ? FormatDuration(*number)
                      : column.ends_with("_id") || column == "line" ? std::to_string(*number)
                                                                    : FormatCount(*number));
    }
  }
  return cells;
}

void PrintForPeople(db::Table& table) {
  Row row;
  bool more = table.next(row);
  std::vector<TextColumn> columns;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    std::string heading = table.columns[i];
    if (heading == "depth" || heading == "partial") continue;
    if (heading.ends_with("_dur")) heading.resize(heading.rfind('_'));
    std::ranges::replace(heading, '_', ' ');
    const bool is_number =
        more && (std::holds_alternative<int64_t>(row[i]) || std::holds_alternative<double>(row[i]));
    columns.push_back({heading, is_number ? Align::kRight : Align::kLeft});
  }
  TextTable text(std::move(columns));
  BriefNames brief;
  for (; more; more = table.next(row)) text.Add(CellsOf(table.columns, row, brief));
  text.Flush();
}

std::vector<std::string> SourceLinesOf(const std::string& path) try {
  std::vector<std::string> lines;
  std::istringstream text(viewer::ReadSourceFile(path));
  for (std::string line; std::getline(text, line);) lines.emplace_back(Trim(line));
  return lines;
} catch (const Error&) {
  return {};
}

// Adds each line's text, if the file is on this machine.
db::Table WithSourceText(db::Table table) {
  table.columns.emplace_back("text");
  table.next = [next = std::move(table.next),
                files = std::map<std::string, std::vector<std::string>>()](Row& row) mutable {
    if (!next(row)) return false;
    const auto* path = std::get_if<std::string>(&row[row.size() - 2]);
    const auto* line = std::get_if<int64_t>(&row.back());
    std::string text;
    if (path != nullptr && line != nullptr) {
      const auto [file, is_new] = files.try_emplace(*path);
      if (is_new) file->second = SourceLinesOf(*path);
      if (*line > 0 && *line <= std::ssize(file->second)) text = file->second[*line - 1];
    }
    row.emplace_back(std::move(text));
    return true;
  };
  return table;
}

int Profile(const ProfileRequest& request) {
  const db::Database database = OpenCapture(request.file, request.frames);
  db::Table table = db::View(database, request.view);
  if (request.format == Format::kTable) {
    if (Lowercase(Trim(request.view.view)) == "source") table = WithSourceText(std::move(table));
    PrintForPeople(table);
  } else {
    PrintRows(request.format, table.columns, table.next);
  }
  return 0;
}

}  // namespace

Command ProfileCommand() {
  const auto request = std::make_shared<ProfileRequest>();
  db::ViewRequest& view = request->view;
  return {.name = "profile",
          .summary = "Show where the time went, in the whole capture or any part of it",
          .details = R"(Views:
  flat, top-down, bottom-up   self and total time, by function or by call path
  callers, callees            of --function
  percentiles, histogram      exact call times; a histogram is of --function
  frames                      the top functions of each frame
  lines                       samples by line of your own code, blocked time included
  source, disassembly         of --function, with samples by line or by instruction
  hot                         the functions that `hookline hot` would enable
  states, frame-states        running, runnable and blocked time, by function or by frame
  threads, waits              the same by thread, with migrations; and what each waited for
  locks                       waits and holds
  memory, allocations, leaks  by pool, and by the function that allocated
  heap, heap-peak, heap-live  after record --heap, by call site: allocations, and bytes live at
  heap-leaks, heap-frames     the peak, at the end or for good; and the frames that allocate most
  gpu-frames                  CPU and GPU time of the slowest frames, and what bound each
  gpu-calls, gpu-commands     a captured frame's Vulkan calls, and what ran; --function searches
  gpu-draws, gpu-state        its draws with time and statistics; what was bound at --command-id
  gpu-hang                    what had completed, was in flight or had not begun
For example:
  hookline profile run.hlt --by bottom-up --samples wall
  hookline profile run.hlt --by top-down --frame-id 300
  hookline profile run.hlt --by callers --function 'b2Body::*' --from 2s --until 3s)",
          .options = WithFrameOptions(
              WithScopeOptions({{"FILE", "", kCaptureHelp, &request->file},
                                {"--by", "VIEW", "One of the views below (flat)", &view.view},
                                {"--function", "SEL", "Only these functions", &view.function},
                                {"--command-id", "N", "For gpu-state: a draw",
                                 [&view](const std::string& text) {
                                   view.command_id = ParseCount(text, "--command-id");
                                 }},
                                TopOption("The most rows", view.top),
                                FormatOption(request->format)},
                               view.scope),
              request->frames),
          .run = [request] { return Profile(*request); }};
}

}  // namespace hookline::cli
