#include "live_versions.h"

#include <algorithm>
#include <utility>

#include "hookline/db/temporary.h"

namespace hookline::viewer {
namespace {

using namespace std::chrono_literals;

// With the import and the page's own polling, a frame shows within a second.
constexpr auto kRefreshEvery = 400ms;
constexpr auto kWantedFor = 2s;
constexpr auto kKeptFor = 5s;

}  // namespace

LiveVersions::LiveVersions(recorder::Attachment& attachment)
    : attachment_(attachment), thread_([this] { Run(); }) {}

LiveVersions::~LiveVersions() {
  {
    const std::scoped_lock lock(mutex_);
    must_stop_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

LiveVersions::Status LiveVersions::Poll() {
  const std::scoped_lock lock(mutex_);
  wanted_until_ = Clock::now() + kWantedFor;
  if (!versions_.empty()) versions_.rbegin()->second.used = Clock::now();
  DropUnused();
  changed_.notify_one();
  return status_;
}

SharedImage LiveVersions::Use(int32_t version) {
  const std::scoped_lock lock(mutex_);
  const auto found = versions_.find(version);
  if (found == versions_.end()) return nullptr;
  found->second.used = Clock::now();
  return found->second.image;
}

// Only a poll drops any, so a page that was suspended finds its version when it wakes.
void LiveVersions::DropUnused() {
  std::erase_if(versions_, [now = Clock::now()](const auto& entry) {
    return now - entry.second.used > kKeptFor;
  });
}

void LiveVersions::Run() {
  std::unique_lock lock(mutex_);
  while (!status_.has_ended) {
    changed_.wait(lock, [this] { return must_stop_ || Clock::now() < wanted_until_; });
    if (must_stop_) return;
    const Clock::time_point start = Clock::now();
    lock.unlock();
    Refresh();
    lock.lock();
    // Half of the time at most, since the program needs the machine too.
    const auto period = std::max<Clock::duration>(kRefreshEvery, 2 * (Clock::now() - start));
    changed_.wait_until(lock, start + period, [this] { return must_stop_; });
  }
}

void LiveVersions::Refresh() {
  recorder::Snapshot snapshot;
  SharedImage image;
  std::string message;
  try {
    snapshot = attachment_.TakeSnapshot();
    image = std::make_shared<db::DatabaseImage>(db::ImportTemporarily(snapshot.write));
    if (snapshot.is_last) message = "the program has ended";
  } catch (const std::exception& error) {
    message = error.what();
  }
  const std::scoped_lock lock(mutex_);
  if (image) versions_[++status_.version] = {image, Clock::now()};
  // An import that failed, as on a full disk, is tried again.
  status_.has_ended = !snapshot.write || (snapshot.is_last && image);
  status_.message = std::move(message);
}

}  // namespace hookline::viewer
