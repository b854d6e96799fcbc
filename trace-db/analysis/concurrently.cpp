#include "analysis/concurrently.h"

#include <future>

namespace hookline::db {

void RunConcurrently(const std::function<void()>& first, const std::function<void()>& second) {
  std::future<void> running = std::async(std::launch::async, first);
  second();
  running.get();
}

}  // namespace hookline::db
