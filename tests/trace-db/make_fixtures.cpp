// Writes format-N.hlt, format-N.db and baseline-N.json into the given folder, for the current
// formats. It leaves existing files alone: their worth is that an earlier build wrote them.

#include <cstdio>
#include <filesystem>

#include "hookline/db/check.h"
#include "hookline/format/system_records.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline {
namespace {

void MakeFixtures(const std::filesystem::path& folder) {
  testing::ScriptedTrace trace(format::FrameMode::kCall, "tick");
  trace.Block(1, "100 main{ 200 tick{ 250 inlined{ 400 }");
  trace.Declare("inlined", /*has_unguarded_copies=*/true);
  // Enough names for a compressed block.
  format::Functions unused;
  for (format::FunctionId id = 200; id < 240; ++id) unused.functions.push_back({id, "unused"});
  trace.Write(unused);
  trace.Write(format::Switch{1, 0, false, {trace.Declare("job")}});
  trace.Write(format::Switch{1, 250, true, {trace.Declare("job")}});
  trace.Block(2, "300 job{ 900 }");
  trace.Write(format::Loss{2, 400, 50, 0, format::LossReason::kStall});
  trace.Block(1, "500 } 1000 tick{ 1000301150 }");
  trace.Calls(2, "job", std::vector<int64_t>(200, 30));
  trace.Write(format::Samples{{{1, 300, 1000, format::kUserEvent, 1, {1, 2}}}});
  trace.Write(format::Locations{
      {{1, "game", 0x10, {{"main", "main", "game.cpp", 3}}},
       {2, "game", 0x20, {{"tick", "", "game.cpp", 20}, {"inlined", "", "game.h", 7}}}}});
  trace.Write(format::ThreadStates{{{1, 200, 100, format::RunState::kRunning, 3},
                                    {1, 300, 200, format::RunState::kSleeping, 0, 0, "read"}}});
  trace.EndTrack(1, 6'000'000'103);
  const std::string path = trace.End();
  db::Import(path, trace.dir() / "run.db");
  const std::string version =
      testing::Select(db::Database::Open(trace.dir() / "run.db"), "PRAGMA user_version").front();

  constexpr auto kKeep = std::filesystem::copy_options::skip_existing;
  std::filesystem::copy_file(path, folder / fmt::format("format-{}.hlt", format::kVersion), kKeep);
  std::filesystem::copy_file(trace.dir() / "run.db", folder / fmt::format("format-{}.db", version),
                             kKeep);
}

void MakeBaseline(const std::filesystem::path& path) {
  if (exists(path)) return;
  testing::ScriptedTrace trace(format::FrameMode::kCall, "tick");
  for (int64_t i = 0; i < 200; ++i)
    trace.Steps(1, i * 1'000'000, "tick{ draw{ +100 } solve{ +100 } }");
  db::SaveBaseline({trace.End()}, {db::CheckRule()}, path);
}

}  // namespace
}  // namespace hookline

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: make_fixtures FOLDER\n", stderr);
    return 2;
  }
  hookline::MakeFixtures(argv[1]);
  hookline::MakeBaseline(std::filesystem::path(argv[1]) / "baseline-1.json");
}
