#include "hookline/support/safe_text.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <nlohmann/json.hpp>

namespace hookline {
namespace {

bool IsPrintable(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  const bool barred_from_xml = code == 0xfffe || code == 0xffff;
  return !control && !reorders && !surrogate && !barred_from_xml && code <= 0x10ffff;
}

// The length of the first character, or 0 if it is malformed or not printable.
size_t PrintableBytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const size_t size = std::countl_one(lead);
  if (size == 0) return IsPrintable(lead) ? 1 : 0;
  if (size == 1 || size > 4 || size > text.size()) return 0;
  char32_t code = lead & (0x7fU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = (code << 6) | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 3> kSmallestOfSize = {0x80, 0x800, 0x10000};
  return code >= kSmallestOfSize[size - 2] && IsPrintable(code) ? size : 0;
}

std::string Escape(std::string_view text, std::string_view allowed_controls) {
  std::string safe;
  while (!text.empty()) {
    const size_t size =
        allowed_controls.find(text[0]) != std::string_view::npos ? 1 : PrintableBytes(text);
    safe += size > 0 ? text.substr(0, size)
                     : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return safe;
}

}  // namespace

std::string ForTerminal(std::string_view text) { return Escape(text, ""); }

std::string ForCsv(std::string_view text) {
  std::string field = Escape(text, "\t\n");
  const size_t first = field.find_first_not_of(" \t\n");
  if (first != std::string::npos && field.find_first_of("=+-@") == first) field.insert(0, "'");
  if (field.find_first_of(",;\"\t\n") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char letter : field) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string ForJson(std::string_view text) {
  // ASCII only, since the C1 controls that JSON permits can drive a terminal.
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                   nlohmann::json::error_handler_t::replace);
}

}  // namespace hookline
