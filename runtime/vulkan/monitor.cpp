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

constexpr int64_t kLastWaitNs = 200'000'000;

bool HasEnded(const Submission& submission) {
  return submission.segments.back().progress() == Segment::kEnded;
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
}

void Monitor::Run() {
  pthread_setname_np(pthread_self(), "hookline-gpu");
  std::unique_lock lock(mutex_);
  for (bool is_last = false; !is_last;) {
    is_last = wake_.wait_for(lock, kRound, [this] { return is_stopping_; });
    if (is_lost_) continue;
    device_.clock.Calibrate();
    const int64_t deadline_ns = is_last ? NowNs() + kLastWaitNs : 0;
    for (Queue* queue : device_.Queues()) {
      Collect(*queue, deadline_ns) ? CheckForStall(*queue) : ReportLossLocked();
      if (is_lost_) break;
    }
    SendSomePosted();
  }
  SendAllPosted();
}

Monitor::Watch& Monitor::WatchOf(Queue& queue) {
  return watches_.try_emplace(&queue, Watch{{device_, queue}}).first->second;
}

bool Monitor::Collect(Queue& queue, int64_t deadline_ns) {
  Results& results = WatchOf(queue).results;
  bool is_lost = false;
  for (const std::shared_ptr<const Pending>& pending : queue.AllPending()) {
    const int64_t patience_ns = deadline_ns - NowNs();
    const VkResult status =
        patience_ns > 0
            ? device_.vk.vkWaitForFences(device_.handle, 1, &*pending->fence, 1, patience_ns)
            : device_.vk.vkGetFenceStatus(device_.handle, *pending->fence);
    // After a reset some drivers signal every fence, whether or not its work ran.
    const auto is_cut_short = [](const Submission& submission) {
      const Segment& last = submission.segments.back();
      return last.mark != nullptr && last.progress() != Segment::kEnded;
    };
    const bool is_doubtful =
        status == VK_ERROR_DEVICE_LOST ||
        (status == VK_SUCCESS && std::ranges::any_of(pending->submissions, is_cut_short));
    is_lost |= is_doubtful;
    // A lost device's fences tell nothing, but the marks still show what had finished.
    if (is_doubtful ? !std::ranges::all_of(pending->submissions, HasEnded) : status != VK_SUCCESS)
      break;
    for (const Submission& submission : pending->submissions) results.AddFinished(submission);
    queue.DropOldest();
  }
  results.SendRuns();
  return !is_lost;
}

void Monitor::CheckForStall(Queue& queue) {
  const int64_t timeout_ns = Settings::Get().timeout_ns;
  const std::vector pending = queue.AllPending();
  if (timeout_ns == 0 || pending.empty()) return;
  Watch& watch = WatchOf(queue);
  if (const uint64_t progress = watch.results.ProgressOf(*pending.front());
      progress != watch.progress) {
    watch.progress = progress;
    watch.progress_ns = NowNs();
    watch.is_reported = false;
  }
  if (NowNs() - watch.progress_ns < timeout_ns || std::exchange(watch.is_reported, true)) return;
  format::GpuReport report = NewReport(format::GpuReportKind::kTimeout);
  report.duration_ns = report.ts_ns - watch.progress_ns;
  report.ts_ns = watch.progress_ns;
  watch.results.SendHang(report);
}

void Monitor::ReportLoss() {
  const std::lock_guard lock(mutex_);
  ReportLossLocked();
}

void Monitor::ReportLossLocked() {
  if (std::exchange(is_lost_, true)) return;
  const format::GpuReport report = NewReport(format::GpuReportKind::kDeviceLost);
  for (Queue* queue : device_.Queues()) Collect(*queue, 0);
  Post(report);  // There may be nothing pending.
  for (Queue* queue : device_.Queues()) WatchOf(*queue).results.SendHang(report);
  FrameCapture::Get().Abandon();
}

}  // namespace hookline::vulkan
