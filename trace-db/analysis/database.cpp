#include "hookline/db/database.h"

#include <algorithm>
#include <utility>

#include "analysis/functions.h"
#include "hookline/core/percentile.h"
#include "hookline/db/summary.h"
#include "hookline/db/zone_batches.h"
#include "hookline/support/error.h"
#include "sqlite.h"
#include "zone/zone_scan.h"
#include "zone_state.h"

namespace hookline::db {
namespace {

// Whether `sql` holds more than comments, spaces and semicolons.
bool HoldsStatement(const Connection& connection, std::string_view sql) {
  sqlite3_stmt* statement = nullptr;
  const int status = sqlite3_prepare_v2(connection.handle(), sql.data(),
                                        static_cast<int>(sql.size()), &statement, nullptr);
  // One that fails may need a table that an earlier statement has yet to make.
  const bool holds_one = status != SQLITE_OK || statement != nullptr;
  sqlite3_finalize(statement);
  return holds_one;
}

}  // namespace

Database::Database(std::unique_ptr<Connection> connection, std::function<bool()> is_cancelled)
    : connection_(std::move(connection)) {
  AddStateViews(*connection_);
  if (!is_cancelled) return;
  // Reading a chunk of zones takes some dozens of steps, so every analysis gets here too.
  constexpr int kStepsBetweenAsking = 500;
  is_cancelled_ = std::make_unique<std::function<bool()>>(std::move(is_cancelled));
  sqlite3_progress_handler(
      connection_->handle(), kStepsBetweenAsking,
      [](void* ask) { return (*static_cast<std::function<bool()>*>(ask))() ? 1 : 0; },
      is_cancelled_.get());
}

Database::Database(Database&&) noexcept = default;
Database::~Database() = default;

Rows Database::Query(std::string_view sql, const std::vector<Value>& parameters) const {
  if (sql.empty() || !HoldsStatement(*connection_, sql)) Fail("the query is empty");
  Statement statement(*connection_, sql, &sql);
  while (HoldsStatement(*connection_, sql)) {
    while (statement.Step()) {
    }
    statement = Statement(*connection_, sql, &sql);
  }
  if (const size_t wanted = sqlite3_bind_parameter_count(statement.handle());
      wanted != parameters.size()) {
    Fail("the query takes {} parameters, but {} were given", wanted, parameters.size());
  }
  for (int index = 0; const Value& parameter : parameters) {
    std::visit([&](const auto& value) { statement.BindAt(++index, value); }, parameter);
  }
  return Rows(std::move(statement));
}

std::vector<uint32_t> Database::FunctionIds(const std::string& selector) const {
  return FunctionsMatching(*connection_, selector);
}

int64_t Database::FramePercentile(double percent) const {
  if (const bool in_range = percent >= 0 && percent <= 100; !in_range) {
    Fail("a percentile lies between 0 and 100, and {} does not", percent);
  }
  const int64_t count = CountFrames(*this);
  if (count == 0)
    Fail("{} has no frames: {}", connection_->shown_path(), WhyNoFrames(*connection_));
  // From the slow end, near which most percentiles of interest lie.
  return connection_
      ->QueryInt("SELECT dur FROM frame WHERE NOT settling ORDER BY dur DESC LIMIT 1 OFFSET ?",
                 count - core::NearestRank(percent, count))
      .value_or(0);
}

void ReadZoneBatches(const Database& database, const ZoneFilter& filter,
                     const std::function<bool(const SharedZones&)>& consume) {
  ChunkCache cache(database.connection());
  ZoneScan scan(cache);
  std::vector<size_t> rows;
  for (scan.Start(filter); !scan.done();) {
    const DecodedChunk chunk = cache.ChunkHolding(scan.chunk().id.front());
    if (scan.TakesWholeChunk()) {
      if (!consume(chunk)) return;
      scan.SkipChunk();
      continue;
    }
    for (rows.clear(); !scan.done() && &scan.chunk() == chunk.get(); scan.Advance()) {
      rows.push_back(scan.row());
    }
    const auto batch = std::make_shared<core::ZoneColumns>();
    core::ZoneColumns::ForEachColumn([&](auto column) {
      (*batch.*column).resize(rows.size());
      std::ranges::transform(rows, (*batch.*column).begin(),
                             [all = (*chunk.*column).data()](size_t row) { return all[row]; });
    });
    if (!consume(batch)) return;
  }
}

}  // namespace hookline::db
