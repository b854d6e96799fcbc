#include "frame_capture.h"

#include <unistd.h>

#include <utility>

#include "channel.h"
#include "describe.h"
#include "outbox.h"
#include "settings.h"

namespace hookline::vulkan {
namespace {

// Against a program that polls in a tight loop.
constexpr size_t kMostCalls = 500'000;

}  // namespace

format::GpuReport NewReport(format::GpuReportKind kind) {
  static std::atomic<uint32_t> reports;
  return {.id = ++reports, .kind = kind, .ts_ns = NowNs()};
}

FrameCapture& FrameCapture::Get() {
  static auto* capture = new FrameCapture;
  return *capture;
}

FrameCapture::FrameCapture() {
  for (const uint64_t frame : Settings::Get().frames) Want(frame);
  Begin();
}

void FrameCapture::Want(uint64_t frame) {
  if (wanted_.insert(frame).second) SendFrame(abi::GpuMessage::kFrameWanted, frame);
}

std::optional<format::GpuReport> FrameCapture::Heading() {
  if (!is_active()) return std::nullopt;
  const std::lock_guard lock(mutex_);
  return report_;
}

void FrameCapture::Add(const Call& call, std::string parameters) {
  const std::lock_guard lock(mutex_);
  if (!is_active() || nodes_.size() > kMostCalls) return;
  const Command command = call.command();
  std::vector<size_t>& open = open_[call.subject()];
  if (command == Command::vkBeginCommandBuffer) open.clear();
  const size_t parent = open.empty() ? 0 : open.back();
  nodes_[parent].children.push_back(nodes_.size());
  nodes_.push_back({{.depth = static_cast<uint32_t>(open.size()),
                     .name = nodes_.size() < kMostCalls ? call.info().name : "(too many calls)",
                     .parameters = std::move(parameters),
                     .result = DescribeResult(call),
                     .tid = static_cast<uint32_t>(gettid()),
                     .cpu_ns = call.duration_ns(),
                     .start_ns = call.start_ns()}});
  if (command == Command::vkBeginCommandBuffer ||
      command == Command::vkCmdBeginDebugUtilsLabelEXT ||
      command == Command::vkQueueBeginDebugUtilsLabelEXT) {
    open.push_back(nodes_.size() - 1);
  } else if (command == Command::vkEndCommandBuffer) {
    open.clear();
  } else if (command == Command::vkCmdEndDebugUtilsLabelEXT ||
             command == Command::vkQueueEndDebugUtilsLabelEXT) {
    // The label may have begun in another command buffer.
    if (parent != 0 && nodes_[parent].item.name != "vkBeginCommandBuffer") open.pop_back();
  }
}

void FrameCapture::After(const Call& call) {
  const Command command = call.command();
  if (command == Command::vkQueuePresentKHR) {
    NotePresent();
  } else if (expects_presents_ ||
             (command != Command::vkQueueSubmit && command != Command::vkQueueSubmit2)) {
    return;
  }
  const std::lock_guard lock(mutex_);
  Finish();
  ++frame_;
  if (TakeFrameRequest()) Want(frame_ + kLeadFrames);
  Begin();
}

void FrameCapture::Abandon() {
  std::unique_lock lock(mutex_);
  Finish();
  lock.unlock();
  SendAllPosted();
}

void FrameCapture::Begin() {
  frames_to_go_ = wanted_.empty() ? kNever : *wanted_.begin() - frame_;
  if (wanted_.erase(frame_) == 0) return;
  report_ = NewReport(format::GpuReportKind::kFrame);
  nodes_.resize(1);
  is_active_ = true;
}

// Threads' calls interleave, so the tree's order is not that of time.
void FrameCapture::Finish() {
  if (!is_active_.exchange(false)) return;
  format::GpuReport report = report_;
  report.duration_ns = NowNs() - report.ts_ns;
  for (std::vector<size_t> to_visit = {0}; !to_visit.empty();) {
    Node& node = nodes_[to_visit.back()];
    if (to_visit.back() != 0) report.items.push_back(std::move(node.item));
    to_visit.pop_back();
    to_visit.insert(to_visit.end(), node.children.rbegin(), node.children.rend());
  }
  nodes_ = std::vector<Node>();
  open_.clear();
  SendFrame(abi::GpuMessage::kFrameCaptured, frame_);
  Post(std::move(report));
}

}  // namespace hookline::vulkan
