#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "hookline/db/database.h"
#include "job.h"

namespace hookline::python {

// A database at which Python's threads take turns.
class SharedDatabase {
 public:
  SharedDatabase(const std::filesystem::path& path, db::FrameRule frames, Job& job);

  // While it lives, the database is the job's, and a read ends if the job is cancelled.
  class Turn {
   public:
    Turn(SharedDatabase& shared, const Job& job);
    ~Turn() { shared_.job_ = nullptr; }
    const db::Database& operator*() const { return shared_.database_; }

   private:
    SharedDatabase& shared_;
    std::unique_lock<std::timed_mutex> lock_;
  };

  // As `Job::Run`; `work` takes the database and the job.
  template <typename Work>
  auto Run(pybind11::handle on_progress, Work work) {
    return Job::Run(on_progress, [&](Job& job) { return work(*Turn(*this, job), job); });
  }

 private:
  std::timed_mutex mutex_;
  std::atomic<const Job*> job_ = nullptr;
  db::Database database_;
};

}  // namespace hookline::python
