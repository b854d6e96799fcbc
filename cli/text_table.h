#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hookline::cli {

// Writes to standard output, and throws if it cannot.
void Print(std::string_view text);

// In bold, if standard output is a terminal that wants it.
std::string Bold(std::string_view text);

// Such as `1,234,567`.
std::string FormatCount(int64_t count);
// Such as `1 thread` or `2 threads`.
std::string FormatCount(int64_t count, std::string_view one, std::string_view many);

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
