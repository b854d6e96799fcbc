#pragma once

#include <csignal>
#include <filesystem>
#include <functional>

namespace hookline {

// A hidden, empty file beside `target`, which becomes `target` in one step or else is removed.
// Its name is fixed and locked: writers of one target take turns, and what a killed one left
// behind is reused by the next.
class PendingFile {
 public:
  // Calls `progress` while it waits for its turn.
  PendingFile(std::filesystem::path target, const std::function<void(double)>& progress);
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

// What a `PendingFile` should replace for this output. It follows a link, so that the link stays.
// `check` is called if there is a file already, and throws to keep it.
std::filesystem::path ReplaceableTarget(const std::filesystem::path& output,
                                        const std::function<void()>& check);

}  // namespace hookline
