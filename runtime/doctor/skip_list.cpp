#include "skip_list.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "hookline/support/error.h"
#include "reasons.h"

namespace hookline::doctor {
namespace {

// Takes a number and the space after it.
template <typename Number>
bool TakeNumber(std::string_view& text, Number& number, int base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  if (error != std::errc() || end == text.end() || *end != ' ') return false;
  text.remove_prefix(end + 1 - text.begin());
  return true;
}

}  // namespace

SkipList ParseSkipList(std::string_view section, std::string_view path) {
  SkipList list;
  std::unordered_map<uint64_t, std::string_view> files;
  std::vector<uint64_t> file_keys;
  while (!section.empty()) {
    std::string_view text = section.substr(0, section.find('\0'));
    section.remove_prefix(std::min(section.size(), text.size() + 1));
    if (text.empty()) continue;
    const auto kind = static_cast<abi::Skip>(text.front());
    text.remove_prefix(1);
    if (kind == abi::Skip::kUnit) {
      list.units.emplace(text);
    } else if (kind == abi::Skip::kFile) {
      files.emplace(abi::FileKey(text), text);
    } else {
      uint32_t line = 0;
      if (ReasonFor(kind) == nullptr || !TakeNumber(text, file_keys.emplace_back(), 16) ||
          !TakeNumber(text, line, 10)) {
        Fail("{} is damaged in {}, or was built by another version of Hookline", path,
             abi::kSkipsSection);
      }
      list.functions.push_back({.skip = kind, .symbol = std::string(text), .line = line});
    }
  }
  // Only now, since the linker may put the strings in any order.
  for (size_t i = 0; i < file_keys.size(); ++i) list.functions[i].file = files[file_keys[i]];
  std::ranges::sort(list.functions, {}, &SkippedFunction::skip);
  return list;
}

}  // namespace hookline::doctor
