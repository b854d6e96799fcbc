#pragma once

#include <csignal>
#include <filesystem>

#include "hookline/db/import.h"

namespace hookline::db {

// A hidden, empty file beside `target`, which becomes `target` in one step or else is removed.
// Its name is fixed and locked: imports to one target take turns, and what a killed one left
// behind is reused by the next.
class PendingFile {
 public:
  // Calls `progress` while it waits for its turn.
  PendingFile(std::filesystem::path target, const Progress& progress);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  void Commit();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

 private:
  bool TryToLock();

  std::filesystem::path target_;
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool committed_ = false;
  sigset_t original_mask_{};
};

}  // namespace hookline::db
