#pragma once

#include <filesystem>
#include <string>

#include "hookline/db/import.h"
#include "hookline/support/pending_file.h"

namespace hookline::db {

class Connection;

struct ImportSource {
  std::filesystem::path trace;
  std::string identity;  // Equal only where an import would give the same rows.
  bool on_demand = false;
  // May change tables after the importer has filled them, and before any is derived from them.
  std::function<void(const Connection&)> amend;
};

// Hashes the whole trace: a new recording can have the size and the time stamp of the old.
ImportSource IdentifySource(const std::filesystem::path& trace, const ImportOptions& options,
                            bool on_demand);

// Fills `file` with a whole database, which the caller may then commit.
void BuildDatabase(const ImportSource& source, const ImportOptions& options,
                   const PendingFile& file);

}  // namespace hookline::db
