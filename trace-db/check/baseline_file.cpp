// docs/check.md specifies the format.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "check/run.h"
#include "check/small_profile.h"
#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "hookline/support/numbers.h"
#include "import/pending_file.h"

namespace hookline::db {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Subject, frame_set, function, skipped_count, skipped_ns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, frames, dur, noise, net_dur, least_dur, most_dur,
                                   why_unsure, refusal)

namespace {

using Json = nlohmann::json;

constexpr const char* kVersionKey = "hookline_baseline";
constexpr int kVersion = 1;
constexpr uint64_t kMostBytes = uint64_t{16} << 20;

Json ToJson(const SmallProfile& profile) {
  Json paths = Json::array();
  for (const core::CallNode& node : profile.tree) {
    const auto name = profile.names.find(node.function_id);
    paths.push_back({node.parent, name != profile.names.end() ? name->second : "", node.calls,
                     node.total_dur, node.self_dur});
  }
  return {{"frames", profile.frames},
          {"zone_cost_ps", profile.zone_cost_ps},
          {"selection", profile.selection},
          {"paths", paths}};
}

core::Profile ToProfile(const Json& json) {
  core::Profile profile = {
      .tree = {},
      .was_on = [selection = json.at("selection").get<std::set<std::string>>()](
                    const std::string& name) { return selection.contains(name); },
      .frames = json.at("frames"),
      .zone_cost_ps = json.at("zone_cost_ps")};
  for (const Json& path : json.at("paths")) {
    const auto index = static_cast<uint32_t>(profile.tree.size());
    if (path.at(0) >= std::max(index, 1U) || path.at(0) < 0) Fail("a path comes before its parent");
    profile.tree.push_back({path.at(0), index, path.at(2), path.at(3), path.at(4)});
    if (index != 0) profile.names[index] = path.at(1);
  }
  if (profile.tree.empty()) Fail("a profile has no paths");
  return profile;
}

class SavedRun : public Run {
 public:
  struct Entry {
    Subject subject;
    double percentile;
    Measurement measurement;
    std::optional<TailProfile> tail;
  };

  using Run::Run;
  void Add(Entry entry) { entries_.push_back(std::move(entry)); }
  Measurement MeasurementFor(const CheckRule& rule) override { return Find(rule).measurement; }
  std::optional<TailProfile> TailFor(const CheckRule& rule) override { return Find(rule).tail; }

 private:
  const Entry& Find(const CheckRule& rule) {
    for (const Entry& entry : entries_) {
      if (entry.subject == rule.subject && entry.percentile == rule.percentile) return entry;
    }
    Fail("{} lacks the {} of {} with this warm-up; save it again with the same rules", name(),
         FormatPercentile(rule.percentile), rule.subject.Describe());
  }

  std::vector<Entry> entries_;
};

// Judged by its first bytes, so that a large capture is not read.
std::optional<std::string> ReadIfBaseline(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return std::nullopt;
  const File file = File::OpenForReading(path);
  std::string start(64, '\0');
  file.ReadAt(0, start);
  if (start.find(fmt::format("\"{}\"", kVersionKey)) == std::string::npos) return std::nullopt;
  if (file.Size() > kMostBytes) Fail("{} is too large for a baseline", path.string());
  return ReadWholeFile(path);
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
    std::map<int, std::unique_ptr<SavedRun>> by_number;
    for (const Json& json : file.at("measurements")) {
      SavedRun::Entry entry = {json.at("subject"), json.at("percentile"), json};
      if (json.contains("own"))
        entry.tail = {ToProfile(json.at("own")), ToProfile(json.at("others"))};
      std::unique_ptr<SavedRun>& run = by_number[json.at("run")];
      if (!run) run = std::make_unique<SavedRun>(path);
      run->Add(std::move(entry));
    }
    for (auto& [number, run] : by_number) runs.push_back(std::move(run));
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
  std::vector<std::unique_ptr<CapturedRun>> runs(files.size());
  std::ranges::transform(files, runs.begin(), [&](const std::filesystem::path& path) {
    return std::make_unique<CapturedRun>(path, options);
  });
  std::vector<std::string> lines;  // One for each measurement, so that a change shows in a diff.
  for (auto rule = rules.begin(); rule != rules.end(); ++rule) {
    if (std::any_of(rules.begin(), rule, [&](const CheckRule& earlier) {
          return earlier.subject == rule->subject && earlier.percentile == rule->percentile;
        })) {
      continue;
    }
    std::vector<Json> entries;
    for (const std::unique_ptr<CapturedRun>& run : runs) {
      const Measurement measured = run->MeasurementFor(*rule);
      if (!measured.refusal.empty())
        Fail("{} cannot be a baseline: {}", run->name(), measured.refusal);
      Json entry = measured;
      entry.update({{"run", entries.size() + 1},
                    {"subject", rule->subject},
                    {"percentile", rule->percentile}});
      if (measured.least_dur == measured.most_dur) entry["why_unsure"] = "";
      entries.push_back(std::move(entry));
    }
    // The median run's profile stands for them all.
    std::ranges::sort(entries,
                      [](const Json& a, const Json& b) { return a.at("dur") < b.at("dur"); });
    Json& median = entries[(entries.size() - 1) / 2];
    CapturedRun& run = *runs[median.at("run").get<size_t>() - 1];
    if (const std::optional<TailProfile> tail = run.TailFor(*rule)) {
      median["own"] = ToJson(Shrink(tail->own, run.connection()));
      median["others"] = ToJson(Shrink(tail->others, run.connection()));
    }
    for (const Json& entry : entries)
      lines.push_back(entry.dump(-1, ' ', true, Json::error_handler_t::replace));
  }
  PendingFile pending(output, nullptr);
  File::Create(pending.path())
      .Write(fmt::format("{{\"{}\": {}, \"measurements\": [\n{}\n]}}\n", kVersionKey, kVersion,
                         fmt::join(lines, ",\n")));
  pending.Commit();
}

}  // namespace hookline::db
