#include "hookline/testing/scripted_trace.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <sstream>

#include "hookline/format/zone_stream.h"

namespace hookline::testing {

ScriptedTrace::ScriptedTrace(format::FrameMode mode, const std::string& frame_selector,
                             bool is_excerpt)
    : writer_(File::Create(dir_ / "run.hlt")) {
  Write(format::Capture{.unix_time_ns = 1'700'000'000'000'000'000,
                        .clock = "tsc",
                        .frame_mode = mode,
                        .frame_selector = frame_selector,
                        .zone_cost_ps = 20'000,
                        .is_excerpt = is_excerpt});
  Write(format::Process{.id = 1, .pid = 100, .name = "game", .cmdline = "./game --level 3"});
}

format::FunctionId ScriptedTrace::Declare(const std::string& name, bool has_unguarded_copies) {
  const auto [entry, is_new] = functions_.try_emplace(name, functions_.size() + 1);
  if (is_new || has_unguarded_copies) {
    Write(format::Functions{{{.id = entry->second,
                              .name = name,
                              .symbol = "_Z" + name,
                              .file = "src/game.cpp",
                              .line = 10 * entry->second,
                              .module = "game",
                              .has_unguarded_copies = has_unguarded_copies}}});
  }
  return entry->second;
}

void ScriptedTrace::Block(format::TrackId track, const std::string& script) {
  if (!tracks_.contains(track)) {
    Write(format::Track{
        .id = track, .process = 1, .tid = 100 + track, .name = fmt::format("t{}", track)});
  }
  auto& [stack, now_ns] = tracks_[track];
  std::optional<format::ZoneEncoder> encoder;
  std::istringstream words(script);
  for (std::string word; words >> word;) {
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
      now_ns = std::stoll(word);
      continue;
    }
    const int64_t units = now_ns / format::kTimeUnitNs;
    if (!encoder) encoder.emplace(track, units, stack);
    word.pop_back();
    const format::FunctionId code = word.empty() ? format::kExitCode : Declare(word);
    encoder->Append({&code, 1}, {&units, 1});
    if (code != format::kExitCode) stack.push_back({.function = code, .start_ns = now_ns});
    if (code == format::kExitCode && !stack.empty()) stack.pop_back();
  }
  latest_ns_ = std::max(latest_ns_, now_ns);
  if (encoder) Write(std::move(*encoder).Finish());
}

void ScriptedTrace::Steps(format::TrackId track, int64_t start_ns, const std::string& script) {
  std::string timed = std::to_string(start_ns);
  std::istringstream words(script);
  for (std::string word; words >> word;) {
    timed += " " + (word[0] == '+' ? std::to_string(start_ns += 1000 * std::stoll(word)) : word);
  }
  Block(track, timed);
}

void ScriptedTrace::DamagedBlock(format::TrackId track, const std::string& script) {
  Block(track, script);
  DamageLast();
}

void ScriptedTrace::Calls(format::TrackId track, const std::string& name,
                          const std::vector<int64_t>& durs) {
  int64_t now_ns = latest_ns_;
  std::string script = std::to_string(now_ns);
  for (const int64_t dur : durs) script += fmt::format(" {}{{ {} }}", name, now_ns += dur);
  Block(track, script);
}

void ScriptedTrace::EndTrack(format::TrackId track, int64_t ts_ns) {
  Write(format::TrackEnd{.track = track, .ts_ns = ts_ns});
  tracks_[track].stack.clear();
  latest_ns_ = std::max(latest_ns_, ts_ns);
}

std::string ScriptedTrace::End() {
  Write(format::CaptureEnd{.ts_ns = latest_ns_});
  return Cut();
}

std::string ScriptedTrace::Cut() {
  writer_.Flush();
  std::string bytes = ReadWholeFile(dir_ / "run.hlt");
  for (const uint64_t offset : damaged_offsets_) bytes[offset] ^= 1;
  return dir_.Write("run.hlt", bytes);
}

std::vector<std::string> Select(const db::Database& database, std::string_view sql) {
  db::Rows rows = database.Query(sql);
  return LinesOf([&rows](std::vector<db::Value>& row) { return rows.Next(row); });
}

std::vector<std::string> LinesOf(const std::function<bool(std::vector<db::Value>&)>& next_row) {
  std::vector<std::string> lines;
  for (std::vector<db::Value> row; next_row(row);) {
    std::string& line = lines.emplace_back();
    for (const db::Value& value : row) {
      if (const auto* integer = std::get_if<int64_t>(&value)) line += std::to_string(*integer);
      if (const auto* real = std::get_if<double>(&value)) line += fmt::format("{}", *real);
      if (const auto* text = std::get_if<std::string>(&value)) line += *text;
      line += value == db::Value() ? "- " : " ";
    }
    line.pop_back();
  }
  return lines;
}

}  // namespace hookline::testing
