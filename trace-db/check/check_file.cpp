#include "check/check_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "hookline/selector/near_names.h"
#include "hookline/support/duration.h"
#include "hookline/support/numbers.h"
#include "hookline/support/text.h"
#include "hookline/support/toml_file.h"

namespace hookline::db {
namespace {

constexpr auto kKeys =
    std::to_array<std::string_view>({"frame_set", "function", "percentile", "limit",
                                     "max_regression", "warm_up", "clock", "baseline", "rule"});

// As the command line spells them too.
std::string NameOf(const toml::key& key) {
  std::string name = Lowercase(Trim(key.str()));
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string TextOf(const toml::node& node) {
  if (const auto* text = node.as_string()) {
    if (Trim(text->get()).empty())
      FailAt(node.source(), "the value is empty; give one, or remove the line");
    return text->get();
  }
  if (const std::optional<double> number = node.value<double>()) return fmt::format("{}", *number);
  FailAt(node.source(), "expected a number, or text in quotes");
}

void ReadSetting(const toml::key& key, const toml::node& node, CheckRule& rule) {
  const std::string name = NameOf(key);
  if (name == "baseline")
    FailAt(key.source(), "baseline is for all rules; move it above the first");
  if (name == "rule" || std::ranges::count(kKeys, name) == 0) {
    const std::string near = SuggestNearNames(name, kKeys);
    FailAt(key.source(),
           fmt::format("unknown key '{}'{}", key.str(),
                       near.empty() ? fmt::format("; use {}", fmt::join(kKeys, ", ")) : near));
  }
  const std::string text = TextOf(node);
  AtPlaceOf(node, [&] {
    if (name == "frame_set") rule.subject.frame_set = text;
    if (name == "function") rule.subject.function = text;
    if (name == "percentile") rule.percentile = ParsePercentile(text, name);
    if (name == "limit") rule.limit_ns = ParseDurationNs(text, name);
    if (name == "max_regression") rule.max_regression = ParseGrowth(text, name);
    if (name == "warm_up") ParseWarmUp(text, name, rule.subject);
    if (name == "clock") rule.subject.clock = ParseClock(text, name);
  });
}

// One value may stand for a list of one.
std::vector<const toml::node*> ItemsOf(const toml::node& node) {
  if (!node.is_array()) return {&node};
  std::vector<const toml::node*> items;
  for (const toml::node& item : *node.as_array()) items.push_back(&item);
  return items;
}

}  // namespace

void ParseWarmUp(std::string_view text, std::string_view option, Subject& subject) {
  const std::optional<int32_t> count = ParseCount(text);
  subject.skipped_count = count.value_or(0);
  subject.skipped_ns = count ? 0 : ParseOffsetNs(text, option);
}

void Retarget(Subject& subject, const Subject& chosen) {
  if (chosen.frame_set.empty() && chosen.function.empty()) return;
  subject.frame_set = chosen.frame_set;
  subject.function = chosen.function;
}

CheckFile ReadCheckFile(const std::filesystem::path& path,
                        const std::function<void(CheckRule&)>& amend) {
  const toml::table table = ReadTomlFile(path, R"(a setting looks like limit = "16.6ms")");
  CheckFile file;
  std::vector<const toml::node*> rules;
  for (const auto& [key, node] : table) {
    if (NameOf(key) == "rule") {
      std::ranges::copy(ItemsOf(node), std::back_inserter(rules));
    } else if (NameOf(key) == "baseline") {
      for (const toml::node* item : ItemsOf(node))
        file.baselines.push_back(path.parent_path() / TextOf(*item));
    } else {
      ReadSetting(key, node, file.common);
    }
  }
  amend(file.common);
  std::ranges::sort(rules, {}, [](const toml::node* rule) { return rule->source().begin.line; });
  for (const toml::node* node : rules) {
    if (!node->is_table()) FailAt(node->source(), "a rule is a section: [[rule]]");
    CheckRule rule = file.common;
    // Its own frame set or function replaces either of the common ones.
    rule.subject.frame_set = rule.subject.function = "";
    for (const auto& [key, value] : *node->as_table()) ReadSetting(key, value, rule);
    const Subject own = rule.subject;
    Retarget(rule.subject, file.common.subject);
    Retarget(rule.subject, own);
    file.rules.push_back({rule, fmt::format("{}:{}", path.string(), node->source().begin.line)});
  }
  return file;
}

}  // namespace hookline::db
