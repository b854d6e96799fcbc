#include <algorithm>
#include <array>

#include "hookline/db/check.h"
#include "hookline/selector/near_names.h"
#include "hookline/support/duration.h"
#include "hookline/support/numbers.h"
#include "hookline/support/text.h"
#include "hookline/support/toml_file.h"

namespace hookline::db {
namespace {

constexpr auto kKeys =
    std::to_array<std::string_view>({"frame_set", "function", "percentile", "limit",
                                     "max_regression", "warm_up", "baseline", "rule"});

// As the command line spells them too.
std::string NameOf(const toml::key& key) {
  std::string name = Lowercase(Trim(key.str()));
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string TextOf(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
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

void ReadCheckFile(const std::filesystem::path& path, const CheckRule& defaults, CheckPlan& plan) {
  const toml::table file = ReadTomlFile(path, R"(a setting looks like limit = "16.6ms")");
  CheckRule common = defaults;
  std::vector<const toml::node*> rules;
  for (const auto& [key, node] : file) {
    if (NameOf(key) == "rule") {
      std::ranges::copy(ItemsOf(node), std::back_inserter(rules));
    } else if (NameOf(key) == "baseline") {
      for (const toml::node* item : ItemsOf(node))
        plan.baselines.push_back(path.parent_path() / TextOf(*item));
    } else {
      ReadSetting(key, node, common);
    }
  }
  std::ranges::sort(rules, {}, [](const toml::node* rule) { return rule->source().begin.line; });
  const auto add = [&](const CheckRule& rule, const toml::node& place) {
    if (!rule.limit_ns && !rule.max_regression) {
      FailAt(place.source(), R"(a rule needs limit = "16.6ms" or max_regression = "5%")");
    }
    plan.rules.push_back(rule);
  };
  if (rules.empty()) add(common, file);
  for (const toml::node* node : rules) {
    if (!node->is_table()) FailAt(node->source(), "a rule is a section: [[rule]]");
    CheckRule rule = common;
    for (const auto& [key, value] : *node->as_table()) ReadSetting(key, value, rule);
    add(rule, *node);
  }
}

}  // namespace hookline::db
