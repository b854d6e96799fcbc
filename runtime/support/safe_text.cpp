#include "hookline/support/safe_text.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace hookline {
namespace {

bool IsPrintable(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool barred_from_xml = code == 0xfffe || code == 0xffff;
  return !control && !reorders && !barred_from_xml;
}

// The length of the first character, or 0 if it is malformed or not printable.
size_t PrintableBytes(std::string_view text) {
  constexpr size_t kLongestCharacter = 4;
  const char* at = text.data();
  if (utf8::find_invalid(at, at + std::min(text.size(), kLongestCharacter)) == at) return 0;
  const char32_t code = utf8::unchecked::next(at);
  return IsPrintable(code) ? at - text.data() : 0;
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
