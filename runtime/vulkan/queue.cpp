#include "queue.h"

#include <fmt/core.h>

#include <list>

#include "chain.h"
#include "channel.h"
#include "frame_capture.h"

namespace hookline::vulkan {
namespace {

// A program that never ends its labels must not make every submission deeper than the last.
constexpr size_t kMostQueueLabels = 32;

std::atomic<uint32_t> queue_count;
std::atomic<uint64_t> submission_count;

// It will never run, so nothing may wait for its copies.
void Abandon(const Pending& pending) { pending.completion().end_seen_ns = NowNs(); }

// Rewrites copies of the program's batches, and owns what they then point to.
class Batches {
 public:
  static std::vector<VkCommandBuffer> HandlesOf(const VkSubmitInfo& batch) {
    return {batch.pCommandBuffers, batch.pCommandBuffers + batch.commandBufferCount};
  }

  static std::vector<VkCommandBuffer> HandlesOf(const VkSubmitInfo2& batch) {
    std::vector<VkCommandBuffer> handles(batch.commandBufferInfoCount);
    for (size_t i = 0; i < handles.size(); ++i)
      handles[i] = batch.pCommandBufferInfos[i].commandBuffer;
    return handles;
  }

  // False if it can take none of the layer's command buffers.
  bool Open(VkSubmitInfo& batch) {
    constexpr VkStructureType kGroupTag = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO;
    const auto* protection =
        FindInChain<VkProtectedSubmitInfo>(batch.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    if (protection != nullptr && protection->protectedSubmit != VK_FALSE) return false;
    group_ = nullptr;
    if (FindInChain<VkDeviceGroupSubmitInfo>(batch.pNext, kGroupTag) == nullptr) return true;
    group_ = static_cast<VkDeviceGroupSubmitInfo*>(chains_.MakeWritable(batch.pNext, kGroupTag));
    return group_ != nullptr;
  }

  static bool Open(const VkSubmitInfo2& batch) {
    return (batch.flags & VK_SUBMIT_PROTECTED_BIT) == 0;
  }

  void Fill(VkSubmitInfo& batch, const Submission& submission) {
    const auto& all = handles_.emplace_back(
        Weave(submission, batch.pCommandBuffers, [](VkCommandBuffer own) { return own; }));
    batch.commandBufferCount = all.size();
    batch.pCommandBuffers = all.data();
    if (group_ == nullptr) return;
    // The layer adds nothing on a group of several, so there is only one device to name.
    group_->commandBufferCount = all.size();
    group_->pCommandBufferDeviceMasks = masks_.emplace_back(all.size(), 1).data();
  }

  void Fill(VkSubmitInfo2& batch, const Submission& submission) {
    const auto& all =
        infos_.emplace_back(Weave(submission, batch.pCommandBufferInfos, [](VkCommandBuffer own) {
          return VkCommandBufferSubmitInfo{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                           own};
        }));
    batch.commandBufferInfoCount = all.size();
    batch.pCommandBufferInfos = all.data();
  }

 private:
  template <typename Entry>
  static std::vector<Entry> Weave(const Submission& submission, const Entry* theirs,
                                  auto entry_for) {
    std::vector<Entry> all;
    for (const Segment& segment : submission.segments) {
      if (segment.opening != nullptr) all.push_back(entry_for(*segment.opening));
      all.insert(all.end(), theirs, theirs + segment.executions.size());
      theirs += segment.executions.size();
      if (segment.closing != nullptr) all.push_back(entry_for(*segment.closing));
    }
    return all;
  }

  ChainCopies chains_;
  VkDeviceGroupSubmitInfo* group_ = nullptr;
  std::list<std::vector<VkCommandBuffer>> handles_;
  std::list<std::vector<VkCommandBufferSubmitInfo>> infos_;
  std::list<std::vector<uint32_t>> masks_;
};

}  // namespace

Queue::Queue(Device& device, VkQueue handle, uint32_t family, uint32_t index)
    : device_(device),
      handle_(handle),
      id_(++queue_count),
      usual_name_(fmt::format("queue {}.{}", family, index)),
      timestamp_bits_(device.traits.families.at(family).timestamp_bits),
      segmenter_(device, family) {}

std::string Queue::Name() const {
  const std::string name = device_.objects.NameOf(VK_OBJECT_TYPE_QUEUE, handle_);
  return "GPU " + (name.empty() ? usual_name_ : name);
}

void Queue::Route(Call& call) {
  if (call.command() == Command::vkQueueSubmit) return Submit<args::vkQueueSubmit>(call);
  if (call.command() == Command::vkQueueSubmit2) return Submit<args::vkQueueSubmit2>(call);
  if (call.command() == Command::vkQueueBeginDebugUtilsLabelEXT ||
      call.command() == Command::vkQueueEndDebugUtilsLabelEXT) {
    FollowLabel(call);
  }
  call.Forward();
}

void Queue::FollowLabel(const Call& call) {
  const std::lock_guard lock(submit_mutex_);
  if (call.command() == Command::vkQueueBeginDebugUtilsLabelEXT) {
    if (labels_.size() == kMostQueueLabels) {
      labels_.erase(labels_.begin());
      if (submitted_labels_ != 0) --submitted_labels_;
    }
    labels_.push_back(
        CutText(call.As<args::vkQueueBeginDebugUtilsLabelEXT>().pLabelInfo->pLabelName));
  } else if (!labels_.empty()) {
    labels_.pop_back();
    submitted_labels_ = std::min(submitted_labels_, labels_.size());
  }
}

void Queue::Launch(std::shared_ptr<const Pending> pending, VkFence fence, auto submit) {
  device_.fences.Watch(fence, pending->carrier.completion);
  if (const VkResult status = submit(); status != VK_SUCCESS && status != VK_ERROR_DEVICE_LOST) {
    device_.fences.Release({&fence, 1});
    return Abandon(*pending);
  }
  pending->completion().is_submitted = true;
  const std::lock_guard lock(pending_mutex_);
  pending_.push_back(std::move(pending));
}

template <typename Arguments>
void Queue::Submit(Call& call) {
  const std::lock_guard lock(submit_mutex_);
  Arguments changed = call.As<Arguments>();
  std::vector infos(changed.pSubmits, changed.pSubmits + changed.submitCount);
  const auto pending = std::make_shared<Pending>();
  const bool watches_theirs = changed.fence != VK_NULL_HANDLE && !device_.traits.shares_fences;
  if (!watches_theirs) pending->own_fence = device_.resources.BorrowFence();
  if (!watches_theirs && pending->own_fence == nullptr) return call.Forward();
  VkFence fence = watches_theirs ? changed.fence : *pending->own_fence;
  Batches batches;
  for (auto& info : infos) {
    const std::vector<VkCommandBuffer> handles = Batches::HandlesOf(info);
    if (handles.empty()) continue;
    const bool may_add = timestamp_bits_ != 0 && batches.Open(info);
    pending->submissions.push_back(Prepare(handles, may_add, pending->carrier));
    if (may_add) batches.Fill(info, pending->submissions.back());
  }
  if (pending->submissions.empty()) return call.Forward();

  changed.pSubmits = infos.data();
  if (changed.fence == VK_NULL_HANDLE) changed.fence = fence;
  for (Submission& submission : pending->submissions) {
    size_t count = 0;
    for (const Segment& segment : submission.segments) count += segment.executions.size();
    NoteSubmit(submission.number, count);
    submission.submit_ns = NowNs();
  }
  is_quiet_ = false;
  Launch(pending, fence, [&] {
    call.ForwardWith(&changed);
    if (call.status() == VK_SUCCESS && changed.fence != fence)
      device_.vk.vkQueueSubmit(handle_, 0, nullptr, fence);
    return call.status();
  });
}

void Queue::CopyIfQuiet() {
  const std::unique_lock lock(device_.queue_use, std::try_to_lock);
  if (!lock.owns_lock() || !std::exchange(is_quiet_, true)) return;
  const auto pending = std::make_shared<Pending>();
  pending->own_fence = device_.resources.BorrowFence();
  if (pending->own_fence == nullptr) return;
  pending->copies = segmenter_.RecordCopies(pending->carrier);
  if (pending->copies == nullptr) return Abandon(*pending);
  const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = pending->copies.get()};
  VkFence fence = *pending->own_fence;
  Launch(pending, fence, [&] { return device_.vk.vkQueueSubmit(handle_, 1, &batch, fence); });
}

Submission Queue::Prepare(std::span<const VkCommandBuffer> handles, bool may_add,
                          Carrier& carrier) {
  Submission submission = {
      .number = ++submission_count,
      .queue_labels = labels_,
      .continued_queue_labels = std::exchange(submitted_labels_, labels_.size()),
      .segments = segmenter_.Split(handles),
      .report = FrameCapture::Get().Heading()};
  for (Segment& segment : submission.segments) {
    if (may_add) segmenter_.Enclose(segment, carrier);
  }
  return submission;
}

std::vector<std::shared_ptr<const Pending>> Queue::AllPending() {
  const std::lock_guard lock(pending_mutex_);
  return {pending_.begin(), pending_.end()};
}

void Queue::DropOldest() {
  const std::lock_guard lock(pending_mutex_);
  pending_.pop_front();
}

}  // namespace hookline::vulkan
