#include "hookline/recorder/preset.h"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include "functions/literal_selector.h"
#include "hookline/selector/near_names.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"
#include "hookline/support/toml_file.h"

namespace hookline::recorder {
namespace {

constexpr std::array<std::string_view, 3> kKeys = {"enable", "disable", "groups"};

// A table keeps its keys sorted, and here their order in the file has meaning.
auto InFileOrder(const toml::table& table) {
  std::vector<std::pair<const toml::key*, const toml::node*>> entries;
  for (const auto& [key, value] : table) entries.emplace_back(&key, &value);
  std::ranges::sort(entries, [](const auto& a, const auto& b) {
    return a.first->source().begin < b.first->source().begin;
  });
  return entries;
}

Selector SelectorIn(const toml::node& node) {
  if (!node.is_string()) FailAt(node.source(), R"(expected a selector in quotes, such as "draw*")");
  return AtPlaceOf(node, [&node] { return Selector(node.as_string()->get()); });
}

std::vector<Selector> SelectorsIn(const toml::node& node) {
  if (!node.is_array()) return {SelectorIn(node)};
  std::vector<Selector> selectors;
  for (const toml::node& item : *node.as_array()) selectors.push_back(SelectorIn(item));
  return selectors;
}

void ReadGroups(const toml::node& node, Options& options) {
  if (!node.is_table()) FailAt(node.source(), "groups must be a section: [groups]");
  for (const auto& [key, value] : InFileOrder(*node.as_table())) {
    const std::string name(key->str());
    if (std::ranges::count(kKeys, Lowercase(name)) != 0) {
      FailAt(key->source(),
             fmt::format("'{}' here would name a group; move it above [groups]", name));
    }
    if (name.find(',') != std::string::npos) FailAt(key->source(), "a group's name has no comma");
    options.groups.push_back({name, SelectorsIn(*value)});
  }
}

}  // namespace

void ReadPreset(const std::filesystem::path& path, Options& options) {
  const toml::table preset =
      ReadTomlFile(path, R"(a rule looks like enable = ["draw*", 're:\w+'])");
  for (const auto& [key, value] : InFileOrder(preset)) {
    const std::string name = Lowercase(key->str());
    if (name == "groups") {
      ReadGroups(*value, options);
    } else if (name == "enable" || name == "disable") {
      for (Selector& selector : SelectorsIn(*value)) {
        options.rules.push_back({name == "enable", std::move(selector)});
      }
    } else {
      const std::string near = SuggestNearNames(name, kKeys);
      FailAt(key->source(), fmt::format("unknown key '{}'{}", key->str(),
                                        near.empty() ? "; use enable, disable or [groups]" : near));
    }
  }
}

Preset PresetOf(const std::vector<ListedFunction>& functions) {
  std::vector<std::string> names;
  for (const auto& [function, state] : functions) {
    if (state == State::kOn || state == State::kAuto) names.push_back(function.name);
  }
  return PresetOf(names);
}

Preset PresetOf(const std::vector<std::string>& function_names) {
  std::set<std::string> names;
  for (const std::string& name : function_names) names.insert(SelectorForName(name));
  if (names.empty()) Fail("no function is on, so there is no selection to save");
  std::ostringstream text;
  text << "enable = [\n";
  for (const std::string& name : names) text << "  " << toml::value(name) << ",\n";
  return {.text = text.str() + "]\n", .names = names.size()};
}

}  // namespace hookline::recorder
