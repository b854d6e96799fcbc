#include "text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "hookline/support/safe_text.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

constexpr size_t kMeasuredRows = 1000;
// One long template name should not push every other row's columns off the screen.
constexpr size_t kWidestColumn = 60;

// The width on a terminal. fmt knows it, but tells it only by how much it pads.
size_t WidthOf(const std::string& text) {
  const size_t ample = 2 * text.size();
  return text.empty() ? 0 : ample - (fmt::formatted_size("{:{}}", text, ample) - text.size());
}

}  // namespace

TextTable::TextTable(std::vector<TextColumn> columns, std::string_view indent)
    : columns_(std::move(columns)), indent_(indent), widths_(columns_.size()) {
  std::vector<std::string> headings(columns_.size());
  std::ranges::transform(columns_, headings.begin(), &TextColumn::heading);
  if (!std::ranges::all_of(headings, &std::string::empty)) Add(std::move(headings));
}

void TextTable::Add(std::vector<std::string> cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = ForTerminal(cells[i]);
    widths_[i] = std::max(widths_[i], std::min(WidthOf(cells[i]), kWidestColumn));
  }
  pending_.push_back(std::move(cells));
  if (pending_.size() == kMeasuredRows) Flush();
}

void TextTable::Flush() {
  for (const std::vector<std::string>& cells : std::exchange(pending_, {})) {
    std::string line = indent_;
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths_[i] - std::min(WidthOf(cells[i]), widths_[i]), ' ');
      line += columns_[i].align == Align::kLeft ? cells[i] + padding : padding + cells[i];
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    Print(line + '\n');
  }
}

}  // namespace hookline::cli
