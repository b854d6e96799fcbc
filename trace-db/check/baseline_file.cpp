// docs/baseline-format.md specifies the format.
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "check/run.h"
#include "check/small_profile.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "hookline/support/numbers.h"
#include "hookline/support/pending_file.h"

namespace hookline::db {

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage): found by these names
void to_json(nlohmann::json& json, Clock clock) { json = NameOf(clock); }
void from_json(const nlohmann::json& json, Clock& clock) {
  clock = ParseClock(json.get<std::string>(), "clock");
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Subject, frame_set, function, skipped_count, skipped_ns, clock)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, frames, dur, noise, net_dur, least_dur, most_dur,
                                   why_unsure, refusal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FrameSource, mode, selector, names)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedSelection, lists_off, names, variants)

namespace {

using Json = nlohmann::json;

constexpr const char* kVersionKey = "hookline_baseline";
constexpr int kVersion = 1;
constexpr uint64_t kMostBytes = uint64_t{16} << 20;

Json ToJson(const core::Profile& profile) {
  Json paths = Json::array();
  for (const core::CallNode& node : profile.tree) {
    const auto found = profile.functions->find(node.function_id);
    const core::FunctionKey key =
        found != profile.functions->end() ? found->second : core::FunctionKey();
    paths.push_back({node.parent, key.name, node.calls, node.total_dur, node.self_dur,
                     key.variant.value_or("")});
  }
  return {{"frames", profile.frames}, {"zone_cost_ps", profile.zone_cost_ps}, {"paths", paths}};
}

core::Profile ToProfile(const Json& json, const SavedSelection& selection) {
  const auto functions = std::make_shared<core::FunctionKeys>();
  core::Profile profile = {.tree = {},
                           .functions = functions,
                           .was_on = selection,
                           .frames = json.at("frames"),
                           .zone_cost_ps = json.at("zone_cost_ps")};
  for (const Json& path : json.at("paths")) {
    const auto index = static_cast<uint32_t>(profile.tree.size());
    if (path.at(0) >= std::max(index, 1U) || path.at(0) < 0) Fail("a path comes before its parent");
    profile.tree.push_back({path.at(0), index, path.at(2), path.at(3), path.at(4)});
    if (index != 0) (*functions)[index] = {path.at(1), path.at(5).get<std::string>()};
  }
  if (profile.tree.empty()) Fail("a profile has no paths");
  return profile;
}

std::string DescribeFigure(double percentile, const Subject& subject) {
  const std::string warm_up = subject.skipped_ns != 0 ? FormatDuration(subject.skipped_ns)
                                                      : std::to_string(subject.skipped_count);
  return fmt::format("the {} of {} {}", FormatPercentile(percentile), subject.Describe(),
                     warm_up == "0" ? "with no warm-up" : "after a warm-up of " + warm_up);
}

class SavedRun : public Run {
 public:
  struct Entry {
    Subject subject;
    double percentile;
    Measurement measurement;
    FrameSource source;
    std::optional<TailProfile> tail;
  };

  SavedRun(std::string name, std::string identity)
      : Run(std::move(name)), identity_(std::move(identity)) {}

  void Add(Entry entry) { entries_.push_back(std::move(entry)); }
  Measurement MeasurementFor(const CheckRule& rule) override { return Find(rule).measurement; }
  std::optional<TailProfile> TailFor(const CheckRule& rule) override { return Find(rule).tail; }
  FrameSource SourceFor(const CheckRule& rule) override { return Find(rule).source; }
  [[nodiscard]] std::string Identity() const override { return identity_; }

 private:
  const Entry& Find(const CheckRule& rule) {
    for (const Entry& entry : entries_) {
      if (entry.subject == rule.subject && entry.percentile == rule.percentile) return entry;
    }
    std::vector<std::string> held(entries_.size());
    std::ranges::transform(entries_, held.begin(), [](const Entry& entry) {
      return DescribeFigure(entry.percentile, entry.subject);
    });
    Fail("{} lacks {}, and has {}; check and save with the same rules", name(),
         DescribeFigure(rule.percentile, rule.subject), fmt::join(held, " and "));
  }

  std::string identity_;
  std::vector<Entry> entries_;
};

// Tools that format JSON may move the key. A trace of another tool may have it further in.
std::optional<std::string> ReadIfBaseline(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return std::nullopt;
  const File file = File::OpenForReading(path);
  const std::string key = fmt::format("\"{}\"", kVersionKey);
  std::string start(64, '\0');
  file.ReadAt(0, start);
  const bool begins_with_key = start.find(key) != std::string::npos;
  if (file.Size() > kMostBytes) {
    if (begins_with_key) Fail("{} is too large for a baseline", path.string());
    return std::nullopt;
  }
  std::string text = ReadWholeFile(path);
  const auto at_top = [](int depth, Json::parse_event_t, Json&) { return depth <= 1; };
  if (begins_with_key ||
      (text.find(key) != std::string::npos &&
       Json::parse(text, at_top, /*allow_exceptions=*/false).contains(kVersionKey))) {
    return text;
  }
  return std::nullopt;
}

// A line for each run, the quickest first. The median run's profile stands for them all.
std::vector<Json> EntriesFor(const Runs& runs, const CheckRule& rule) {
  std::vector<std::pair<Measurement, CapturedRun*>> measured;
  for (const std::unique_ptr<Run>& run : runs) {
    const Measurement measurement = run->MeasurementFor(rule);
    if (!measurement.refusal.empty())
      Fail("{} cannot be a baseline: {}", run->name(), measurement.refusal);
    measured.emplace_back(measurement, &dynamic_cast<CapturedRun&>(*run));
  }
  if (const std::string why = WhyUnlike(*runs.front(), runs, rule); !why.empty()) throw Error(why);
  std::ranges::sort(measured, {}, [](const auto& each) { return each.first.dur; });

  std::vector<Json> entries;
  for (auto& [measurement, run] : measured) {
    if (measurement.least_dur == measurement.most_dur) measurement.why_unsure.clear();
    entries.emplace_back(measurement)
        .update({{"run", run->Identity()},
                 {"subject", rule.subject},
                 {"percentile", rule.percentile},
                 {"source", run->SourceFor(rule)}});
  }
  const size_t median = (entries.size() - 1) / 2;
  CapturedRun& run = *measured[median].second;
  if (const std::optional<TailProfile> tail = run.TailFor(rule)) {
    entries[median].update({{"own", ToJson(Shrink(tail->own))},
                            {"others", ToJson(Shrink(tail->others))},
                            {"selection", SelectionOf(*tail, run.connection())}});
  }
  return entries;
}

}  // namespace

std::optional<Runs> ReadBaselineFile(const std::filesystem::path& path) {
  const std::optional<std::string> text = ReadIfBaseline(path);
  if (!text) return std::nullopt;
  Runs runs;
  try {
    const Json file = Json::parse(*text, [](int depth, Json::parse_event_t, Json&) {
      if (constexpr int kDeepest = 16; depth > kDeepest) Fail("it nests too deeply");
      return true;
    });
    if (const int version = file.at(kVersionKey); version > kVersion) {
      Fail("its format is {}, newer than the {} that this Hookline reads", version, kVersion);
    }
    std::map<std::string, std::unique_ptr<SavedRun>> by_identity;
    for (const Json& json : file.at("measurements")) {
      SavedRun::Entry entry = {json.at("subject"), json.at("percentile"), json, json.at("source")};
      if (const std::string& mode = entry.source.mode; entry.subject.function.empty() &&
                                                       mode != "call" && mode != "between" &&
                                                       mode != "marked") {
        Fail("'{}' is no mode of frames", mode);
      }
      if (json.contains("own")) {
        const SavedSelection selection = json.at("selection");
        entry.tail = {ToProfile(json.at("own"), selection),
                      ToProfile(json.at("others"), selection)};
      }
      std::unique_ptr<SavedRun>& run = by_identity[json.at("run")];
      if (!run) run = std::make_unique<SavedRun>(path, json.at("run"));
      run->Add(std::move(entry));
    }
    for (auto& [identity, run] : by_identity) runs.push_back(std::move(run));
    if (runs.empty()) Fail("it has no runs");
  } catch (const std::exception& error) {
    Fail("cannot read the baseline {}: {}", path.string(), error.what());
  }
  return runs;
}

void SaveBaseline(const std::vector<std::filesystem::path>& files,
                  const std::vector<CheckRule>& rules, const std::filesystem::path& output,
                  const ImportOptions& options) {
  std::error_code ignored;
  if (exists(output, ignored) && file_size(output, ignored) != 0 && !ReadIfBaseline(output)) {
    Fail("will not overwrite {}, which is not a baseline", output.string());
  }
  if (files.empty()) Fail("there is no capture to save");
  Runs runs(files.size());
  std::ranges::transform(files, runs.begin(), [&](const std::filesystem::path& path) {
    return std::make_unique<CapturedRun>(path, options);
  });
  RefuseRepeats(runs);
  std::vector<std::string> lines;  // One for each measurement, so that a change shows in a diff.
  for (auto rule = rules.begin(); rule != rules.end(); ++rule) {
    if (std::any_of(rules.begin(), rule, [&](const CheckRule& earlier) {
          return earlier.subject == rule->subject && earlier.percentile == rule->percentile;
        })) {
      continue;
    }
    for (const Json& entry : EntriesFor(runs, *rule))
      lines.push_back(entry.dump(-1, ' ', true, Json::error_handler_t::replace));
  }
  PendingFile pending(output, nullptr);
  File::Create(pending.path())
      .Write(fmt::format("{{\"{}\": {}, \"measurements\": [\n{}\n]}}\n", kVersionKey, kVersion,
                         fmt::join(lines, ",\n")));
  pending.Commit();
}

}  // namespace hookline::db
