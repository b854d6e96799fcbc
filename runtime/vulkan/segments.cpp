#include "segments.h"

#include <algorithm>

#include "command_buffer.h"
#include "frame_capture.h"
#include "settings.h"

namespace hookline::vulkan {

std::vector<Segment> Segmenter::Split(std::span<const VkCommandBuffer> handles) {
  std::vector<Segment> segments;
  bool is_suspended = false;
  for (VkCommandBuffer handle : handles) {
    const CommandBuffer* buffer = CommandBuffer::Find(handle);
    Execution next = {handle, buffer != nullptr ? buffer->Title() : "commands",
                      buffer != nullptr ? buffer->recording() : std::make_shared<Recording>()};
    const Recording& recording = *next.recording;
    const auto needs_own = [&](const std::vector<Execution>& earlier) {
      return recording.NeedsOutsideTimes() || earlier.back().recording->NeedsOutsideTimes() ||
             std::ranges::count(earlier, handle, &Execution::handle) != 0;
    };
    if (segments.empty() || (!is_suspended && needs_own(segments.back().executions)))
      segments.emplace_back();
    is_suspended = recording.ends_suspended || (is_suspended && !recording.begins_resumed);
    recording.ForEach([this](const Recording& each) {
      if (each.was_submitted.exchange(true))
        device_.speculation_left += each.speculation.exchange(0);
    });
    segments.back().executions.push_back(std::move(next));
  }
  return segments;
}

void Segmenter::Enclose(Segment& segment, Carrier& carrier) {
  OwnCommands opening(pool_);
  OwnCommands closing(pool_);
  CopyEnded(opening, carrier);
  bool needs_outside_times = false;
  for (const Execution& execution : segment.executions) {
    needs_outside_times |= execution.recording->NeedsOutsideTimes();
    execution.recording->ForEach([&](const Recording& each) {
      if (!each.blocks.empty()) AddReading(segment, {execution.recording, &each}, opening, carrier);
    });
  }
  if (needs_outside_times) TimeFromOutside(segment, opening, closing, carrier);
  if (Settings::Get().leaves_breadcrumbs) AddMarks(segment, opening, closing);
  segment.opening = opening.End();
  segment.closing = closing.End();
  if (segment.closing == nullptr) segment.mark = nullptr;
}

Pool<VkCommandBuffer>::Loan Segmenter::RecordCopies(Carrier& carrier) {
  OwnCommands commands(pool_);
  CopyEnded(commands, carrier);
  return commands.End();
}

void Segmenter::CopyEnded(OwnCommands& commands, Carrier& carrier) {
  for (; !uncopied_.empty(); uncopied_.pop_front()) {
    const std::shared_ptr reading = uncopied_.front().lock();
    if (reading == nullptr) continue;
    if (!device_.fences.HasEnded(*reading->run)) return;
    device_.reader.CopyEnded(reading, commands, carrier);
  }
}

void Segmenter::AddReading(Segment& segment, std::shared_ptr<const Recording> recording,
                           OwnCommands& opening, Carrier& carrier) {
  const auto [entry, is_new] = segment.readings.try_emplace(recording.get());
  if (!is_new) return;
  const auto& reading = entry->second = std::make_shared<Reading>();
  reading->recording = std::move(recording);
  reading->run = carrier.completion;
  reading->is_worth_a_wait = Settings::Get().leaves_breadcrumbs || FrameCapture::Get().is_active();
  device_.reader.Renew(reading, opening, carrier);
  if (device_.traits.is_llvmpipe) uncopied_.push_back(reading);
}

// The queries are taken first, since their reset must come before them.
void Segmenter::TimeFromOutside(Segment& segment, OwnCommands& opening, OwnCommands& closing,
                                Carrier& carrier) {
  if (opening.Get() == VK_NULL_HANDLE || closing.Get() == VK_NULL_HANDLE) return;
  const auto outside = std::make_shared<Recording>();
  const auto take = [&] { return outside->TakeQuery(device_.resources, QueryKind::kTimestamp, 1); };
  const std::optional<Query> start = take();
  const std::optional<Query> end = take();
  // A command buffer that has timestamps has a flush before its work too.
  const std::optional<Query> flush =
      device_.traits.is_llvmpipe && segment.HasOpaque() ? take() : std::nullopt;
  if (!start || !end) return;
  AddReading(segment, outside, opening, carrier);
  device_.WriteTimestamp(opening.Get(), *outside, *start);
  if (flush) device_.FlushTimestamps(opening.Get(), *outside, *flush);
  device_.WriteTimestamp(closing.Get(), *outside, *end);
  segment.outside = outside;
}

void Segmenter::AddMarks(Segment& segment, OwnCommands& opening, OwnCommands& closing) {
  if (opening.Get() == VK_NULL_HANDLE || closing.Get() == VK_NULL_HANDLE) return;
  segment.mark = device_.resources.BorrowPage();
  if (segment.mark == nullptr) return;
  segment.mark->words[0] = Segment::kNotBegun;
  for (const Execution& execution : segment.executions) {
    execution.recording->ForEach([&](const Recording& recording) {
      if (recording.last_breadcrumb != 0)
        device_.resources.WriteMark(opening.Get(), *recording.breadcrumbs, 0);
    });
  }
  device_.resources.WriteMark(opening.Get(), *segment.mark, Segment::kBegun);
  device_.resources.WriteMark(closing.Get(), *segment.mark, Segment::kEnded);
}

}  // namespace hookline::vulkan
