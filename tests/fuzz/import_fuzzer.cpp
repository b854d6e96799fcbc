// From blocks to a database, which must be sound whatever they held.

#include "fuzzer.h"
#include "hookline/db/database.h"
#include "hookline/db/summary.h"
#include "hookline/testing/all_zones.h"
#include "hookline/testing/scratch_dir.h"
#include "trace_recipe.h"

namespace hookline::fuzz {
namespace {

void RequireWellNested(const core::ZoneColumns& zones) {
  for (size_t i = 0; i < zones.size(); ++i) {
    Require(zones.id[i] == static_cast<int64_t>(i) + 1, "ids have no holes");
    Require(0 <= zones.self_dur[i] && zones.self_dur[i] <= zones.dur[i], "durations are sound");
    Require((zones.parent_id[i] == 0) == (zones.depth[i] == 0), "only roots lack a parent");
    if (zones.parent_id[i] == 0) continue;
    const size_t parent = zones.parent_id[i] - 1;
    Require(parent < i && zones.thread_id[parent] == zones.thread_id[i] &&
                zones.depth[parent] + 1 == zones.depth[i] && zones.ts[parent] <= zones.ts[i] &&
                zones.ts[i] + zones.dur[i] <= zones.ts[parent] + zones.dur[parent],
            "a zone lies within its parent");
  }
}

}  // namespace

std::vector<std::string> Seeds() { return SampleRecipes(); }

void Try(std::string_view input) try {
  static const testing::ScratchDir dir;
  std::filesystem::remove(dir / "run.db");
  db::Import(dir.Write("run.hlt", TraceFrom(input)), dir / "run.db");
  const db::Database database = db::Database::Open(dir / "run.db");
  RequireWellNested(testing::AllZones(database));
  Require(db::Summarize(database, 3).frames.count >= 0, "there is a summary");
} catch (const Error& error) {
  if (!IsRefusal(error)) throw;
}

}  // namespace hookline::fuzz
