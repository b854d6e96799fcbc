#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/support/numbers.h"

namespace hookline::cli {

enum class Align : uint8_t { kLeft, kRight };

struct TextColumn {
  std::string heading;
  Align align = Align::kRight;
};

// Prints aligned columns under their headings. The first thousand rows set the widths, so a long
// result streams. Cells may hold any bytes.
class TextTable {
 public:
  explicit TextTable(std::vector<TextColumn> columns, std::string_view indent = "");

  void Add(std::vector<std::string> cells);
  void Flush();

 private:
  std::vector<TextColumn> columns_;
  std::string indent_;
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> pending_;
};

}  // namespace hookline::cli
