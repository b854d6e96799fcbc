#pragma once

#include <filesystem>
#include <string>

#include "hookline/db/import.h"
#include "import/pending_file.h"

namespace hookline::db {

struct ImportSource {
  std::filesystem::path trace;
  std::string identity;  // Equal only where an import would give the same rows.
  bool on_demand = false;
};

// Hashes the whole trace: a new recording can have the size and the time stamp of the old.
ImportSource IdentifySource(const std::filesystem::path& trace, const ImportOptions& options,
                            bool on_demand);

// Fills `file` with a whole database, which the caller may then commit.
void BuildDatabase(const ImportSource& source, const ImportOptions& options,
                   const PendingFile& file);

}  // namespace hookline::db
