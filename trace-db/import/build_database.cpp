#include "import/build_database.h"

#include <xxhash.h>

#include <vector>

#include "file_kind.h"
#include "hookline/support/error.h"
#include "import/heap_summary.h"
#include "import/importer.h"
#include "import/problems.h"
#include "import/read_ahead.h"
#include "import/write_timeline.h"
#include "packed_frames.h"
#include "schema_check.h"
#include "schema_sql.h"
#include "zone/zone_table.h"

namespace hookline::db {
namespace {

// A failed import is thrown away whole, so it needs no journal.
constexpr const char* kBeginSql = R"(
  PRAGMA journal_mode = OFF;
  PRAGMA synchronous = OFF;
  PRAGMA temp_store = FILE;
  PRAGMA cache_size = -8192;
  PRAGMA application_id = {};
  PRAGMA user_version = {};
  BEGIN;)";

// What the importer would otherwise have to hold in memory.
constexpr const char* kScratchSql = R"(
  CREATE TEMP TABLE note (kind, thread_id INTEGER, ts INTEGER, name, key INTEGER, value, text);
  CREATE TEMP TABLE spilled_buckets (slot INTEGER, entries);
  CREATE TEMP TABLE sorted_page (records);
  CREATE TEMP TABLE note_name (id INTEGER PRIMARY KEY, name UNIQUE, frames);
  CREATE TEMP TABLE stack_function_key (module, name, id, PRIMARY KEY (module, name)) WITHOUT ROWID;
  CREATE TEMP TABLE cut_short (thread_id INTEGER PRIMARY KEY, ts);
  CREATE TEMP TABLE lost_time (grp, ts, reach);
  CREATE INDEX temp.lost_time_in_order ON lost_time (grp, ts, reach);)";

// Building an index afterwards is much faster than keeping it up. The statistics let SQLite see
// which side of a join with `zone` is the small one.
constexpr const char* kIndexSql = R"(
  CREATE INDEX function_by_name ON function (name);
  CREATE INDEX frame_by_dur ON frame (dur, settling);
  CREATE INDEX zone_chunk_by_thread ON zone_chunk (thread_id, last_ts, first_ts);
  CREATE INDEX function_switch_by_function ON function_switch (function_id);
  CREATE INDEX loss_by_thread ON loss (thread_id, ts);
  CREATE INDEX lock_by_thread ON lock (thread_id, ts);
  CREATE INDEX sample_by_counted_event ON sample (event)
    WHERE event NOT IN ('user', 'kernel', 'blocked');
  CREATE INDEX function_that_was_off ON function (name) WHERE was_off;
  CREATE INDEX instruction_by_function ON instruction (function_id, address);
  CREATE INDEX heap_chunk_by_process ON heap_chunk (process_id);
  CREATE INDEX message_stack_by_time ON message_stack (ts);
  CREATE INDEX allocation_stack_by_time ON allocation_stack (ts);
  CREATE INDEX gpu_wait_by_thread ON gpu_wait (thread_id, ts);
  CREATE INDEX gpu_submission_by_frame ON gpu_submission (frame_id);
  CREATE INDEX gpu_call_by_parent ON gpu_call (parent_id);
  CREATE INDEX gpu_command_by_parent ON gpu_command (parent_id);
  CREATE INDEX zone_chunk_by_time ON zone_chunk (last_ts);
  PRAGMA analysis_limit = 1000;)";

// `check` cancels by throwing, which must not pass through SQLite.
void ExecuteCancellably(const Connection& connection, const char* sql,
                        std::function<void()> check) {
  struct Checker {
    std::function<void()> check;
    std::exception_ptr failure;
  } checker = {std::move(check), nullptr};
  const auto handler = [](void* data) {
    auto& state = *static_cast<Checker*>(data);
    try {
      state.check();
    } catch (...) {
      state.failure = std::current_exception();
    }
    return state.failure ? 1 : 0;
  };
  constexpr int kStepsBetweenChecks = 1'000'000;
  sqlite3_progress_handler(connection.handle(), kStepsBetweenChecks, handler, &checker);
  const int status = sqlite3_exec(connection.handle(), sql, nullptr, nullptr, nullptr);
  sqlite3_progress_handler(connection.handle(), 0, nullptr, nullptr);
  if (checker.failure) std::rethrow_exception(checker.failure);
  connection.Check(status);
}

void WritePlainZones(Connection& connection, const Progress& progress) {
  constexpr int64_t kZonesPerStep = 1 << 16;
  connection.Execute(std::string("DROP TABLE zone; ") + kZoneSql);
  const int64_t count = connection.QueryInt("SELECT zones FROM capture").value_or(0);
  Statement copy(connection,
                 "INSERT INTO zone SELECT * FROM hookline_zone WHERE id BETWEEN ? AND ?");
  for (int64_t done = 0; done < count; done += kZonesPerStep) {
    progress(static_cast<double>(done) / static_cast<double>(count));
    copy.Run(done + 1, done + kZonesPerStep);
  }
}

}  // namespace

ImportSource IdentifySource(const std::filesystem::path& trace, const ImportOptions& options,
                            bool on_demand) {
  const File file = File::OpenForReading(trace);
  std::vector<char> buffer(size_t{1} << 18);
  uint64_t size_bytes = 0;
  uint64_t hash = 0;
  while (const size_t count = file.ReadAt(size_bytes, buffer)) {
    hash = XXH3_64bits_withSeed(buffer.data(), count, hash);
    size_bytes += count;
  }
  return {.trace = trace,
          .identity = fmt::format("{} bytes, hash {:016x}; hookline {}, format {}, frames {} {}",
                                  size_bytes, hash, HOOKLINE_VERSION, kDatabaseVersion,
                                  static_cast<int>(options.frames.mode), options.frames.selector),
          .on_demand = on_demand};
}

void BuildDatabase(const ImportSource& source, const ImportOptions& options,
                   const PendingFile& file) {
  const auto report = [&options](double share) {
    if (options.progress) options.progress(share);
  };
  const double reading_share = options.plain ? 0.05 : 0.95;
  ReadAhead reader(File::OpenForReading(source.trace));
  Connection connection(file.path(), Connection::Access::kBuild, file.target());
  connection.Execute(fmt::format(kBeginSql, kApplicationId, kDatabaseVersion) + kSchemaSql +
                     kScratchSql);
  {
    Importer importer(connection, options.frames);
    for (RecordBatch batch; reader.Next(batch);) {
      for (DecodedRecord& record : batch.records) importer.Add(record);
      report(reading_share * batch.share_read);
    }
    importer.Finish(source, [&] { report(reading_share); });
  }
  if (source.amend) source.amend(connection);
  connection.Execute(kIndexSql);
  RegisterZoneModule(connection);
  connection.Execute(kVirtualZoneSql);
  ExecuteCancellably(connection, kDeriveSql, [&] { report(reading_share); });
  SummariseHeaps(connection, [&] { report(reading_share); });
  DeriveGpuTables(connection);
  PackFrames(connection);
  FindProblems(connection);
  WriteTimeline(connection, [&] { report(reading_share); });
  connection.Execute("ANALYZE main");
  if (options.plain) {
    WritePlainZones(connection,
                    [&](double share) { report(reading_share + ((1 - reading_share) * share)); });
  }
  connection.Execute("COMMIT");
  report(1);
}

}  // namespace hookline::db
