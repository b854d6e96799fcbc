#include "shared_database.h"

#include <chrono>
#include <utility>

namespace hookline::python {

SharedDatabase::SharedDatabase(const std::filesystem::path& path, db::FrameRule frames, Job& job)
    : database_(db::Database::Open(
          path, {.frames = std::move(frames), .progress = job.progress(), .is_cancelled = [this] {
                   const Job* current = job_;
                   return current != nullptr && current->is_cancelled();
                 }})) {}

SharedDatabase::Turn::Turn(SharedDatabase& shared, const Job& job)
    : shared_(shared), lock_(shared.mutex_, std::defer_lock) {
  while (!lock_.try_lock_for(std::chrono::milliseconds(20))) job.ThrowIfCancelled();
  shared.job_ = &job;
}

}  // namespace hookline::python
