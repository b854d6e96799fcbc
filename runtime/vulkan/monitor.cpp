#include "monitor.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "channel.h"
#include "frame_capture.h"
#include "outbox.h"
#include "settings.h"

namespace hookline::vulkan {
namespace {

// After a reset some drivers signal every fence, whether or not its work ran.
bool IsCutShort(const Submission& submission) {
  const Segment& last = submission.segments.back();
  return last.mark != nullptr && last.mark->mark() != Segment::kEnded;
}

}  // namespace

// The program's signals must not be delivered to this thread.
Monitor::Monitor(Device& device) : device_(device) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &previous);
  thread_ = std::thread(&Monitor::Run, this);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

void Monitor::Stop() {
  if (const std::lock_guard lock(mutex_); std::exchange(is_stopping_, true)) return;
  wake_.notify_one();
  thread_.join();
  has_stopped_ = true;
}

void Monitor::CatchUp() {
  if (!has_stopped_) return;
  const std::lock_guard lock(mutex_);
  IsAnyRunning() ? Round() : Drain();
  SendAllPosted();
}

bool Monitor::IsAnyRunning() {
  return std::ranges::any_of(device_.Queues(),
                             [this](Queue* queue) { return OldestRunning(*queue) != nullptr; });
}

void Monitor::Run() {
  pthread_setname_np(pthread_self(), "hookline-gpu");
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, kRound, [this] { return is_stopping_; })) {
    Round();
    SendSomePosted();
  }
  Drain();
  SendAllPosted();
}

void Monitor::Round() {
  if (!is_lost_) device_.clock.Calibrate();
  for (Queue* queue : device_.Queues()) {
    if (is_lost_) return;
    if (!Collect(*queue, /*is_last=*/false)) return ReportLossLocked();
    CheckForStall(*queue);
    if (device_.traits.is_llvmpipe && !queue->AllPending().empty()) queue->CopyIfQuiet();
  }
}

// The program's work may never end, but the layer's copies soon do.
void Monitor::Drain() {
  constexpr int64_t kForWorkNs = 200'000'000;
  constexpr int64_t kForCopiesNs = 2'000'000'000;
  const std::vector queues = device_.Queues();
  const auto is_done = [](Queue* queue) { return queue->AllPending().empty(); };
  for (const int64_t start_ns = NowNs();;) {
    Round();
    if (is_lost_ || std::ranges::all_of(queues, is_done)) return;
    if (NowNs() - start_ns > (IsAnyRunning() ? kForWorkNs : kForCopiesNs)) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  for (Queue* queue : queues) Collect(*queue, /*is_last=*/true);
}

Monitor::Watch& Monitor::WatchOf(Queue& queue) {
  return watches_.try_emplace(&queue, Watch{{device_, queue}}).first->second;
}

bool Monitor::Collect(Queue& queue, bool is_last) {
  Watch& watch = WatchOf(queue);
  bool is_lost = false;
  for (const std::shared_ptr<const Pending>& pending : queue.AllPending()) {
    const VkResult status = device_.fences.Poll(pending->completion());
    is_lost = status == VK_ERROR_DEVICE_LOST ||
              (status == VK_SUCCESS && std::ranges::any_of(pending->submissions, IsCutShort));
    if (is_lost || status != VK_SUCCESS || !IsReady(*pending, is_last)) break;
    for (const Submission& submission : pending->submissions) watch.results.AddFinished(submission);
    queue.DropOldest();
  }
  watch.results.SendRuns();
  return !is_lost;
}

// Missing results suggest that the work never ran, so it is kept for a loss that may come to light.
bool Monitor::IsReady(const Pending& ended, bool is_last) {
  constexpr int64_t kPatienceNs = 1'000'000'000;
  QueryReader::State worst = QueryReader::State::kRead;
  for (const Submission& submission : ended.submissions) {
    for (const Segment& segment : submission.segments) {
      for (const auto& [recording, reading] : segment.readings)
        worst = std::max(worst, device_.reader.Fetch(*reading));
    }
  }
  if (worst != QueryReader::State::kMissing) return worst == QueryReader::State::kRead || is_last;
  return !is_lost_ && (is_last || NowNs() - ended.completion().end_seen_ns > kPatienceNs);
}

std::shared_ptr<const Pending> Monitor::OldestRunning(Queue& queue) {
  for (const std::shared_ptr<const Pending>& pending : queue.AllPending()) {
    if (!device_.fences.HasEnded(pending->completion()) && !pending->submissions.empty())
      return pending;
  }
  return nullptr;
}

void Monitor::CheckForStall(Queue& queue) {
  const std::shared_ptr oldest = OldestRunning(queue);
  Watch& watch = WatchOf(queue);
  const uint64_t progress = oldest != nullptr ? watch.results.ProgressOf(*oldest) : 0;
  if (progress == 0 || progress != watch.progress) {
    watch.progress = progress;
    watch.progress_ns = NowNs();
    watch.is_reported = false;
    return;
  }
  const int64_t timeout_ns = Settings::Get().timeout_ns;
  if (timeout_ns == 0 || NowNs() - watch.progress_ns < timeout_ns ||
      std::exchange(watch.is_reported, true)) {
    return;
  }
  format::GpuReport report = NewReport(format::GpuReportKind::kTimeout);
  report.duration_ns = report.ts_ns - watch.progress_ns;
  report.ts_ns = watch.progress_ns;
  watch.results.SendHang(report, /*is_stuck=*/true);
}

void Monitor::ReportLoss() {
  const std::lock_guard lock(mutex_);
  ReportLossLocked();
}

void Monitor::ReportLossLocked() {
  if (std::exchange(is_lost_, true)) return;
  const format::GpuReport report = NewReport(format::GpuReportKind::kDeviceLost);
  for (Queue* queue : device_.Queues()) Collect(*queue, /*is_last=*/true);
  Post(report);  // There may be nothing pending.
  for (Queue* queue : device_.Queues()) {
    // Unless it was seen to be stuck, the oldest work may have ended since the last round.
    constexpr int64_t kStuckNs = 100'000'000;
    const Watch& watch = WatchOf(*queue);
    watch.results.SendHang(report, watch.progress != 0 && NowNs() - watch.progress_ns > kStuckNs);
  }
  FrameCapture::Get().Abandon();
}

}  // namespace hookline::vulkan
