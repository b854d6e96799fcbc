#include "playback.h"

#include <algorithm>
#include <utility>

namespace hookline::vulkan {
namespace {

using format::GpuItemKind;

constexpr size_t kMostCarriedLabels = 32;

GpuItemKind KindOf(Role role) {
  if (role == Role::kDraw) return GpuItemKind::kDraw;
  if (role == Role::kDispatch) return GpuItemKind::kDispatch;
  if (role == Role::kBarrier) return GpuItemKind::kBarrier;
  return role == Role::kState ? GpuItemKind::kState : GpuItemKind::kOther;
}

}  // namespace

Playback::Playback(const Submission& submission, bool has_ended,
                   std::vector<std::string>& open_labels)
    : has_ended_(has_ended) {
  for (const std::string& label : submission.queue_labels) {
    Open(GpuItemKind::kLabel, label, true);
    nodes_.back().began_earlier = nodes_.size() <= submission.continued_queue_labels;
  }
  Open(GpuItemKind::kSubmit, "submit", true);
  for (const Segment& segment : submission.segments) PlaySegment(segment, open_labels);
  while (!open_.empty()) CloseInnermost();
  for (const auto& [node, time] : awaiting_timestamp_) nodes_[node].*time = last_ticks_;
  if (has_gap_) LoseTimes(0);
}

// Where a timestamp is missing, the zones near it would take those of others.
void Playback::LoseTimes(size_t first_node) {
  std::erase_if(awaiting_timestamp_, [&](const auto& each) { return each.first >= first_node; });
  for (Played& node : std::span(nodes_).subspan(first_node)) {
    node.lost_times |= node.is_timed;
    node.start_ticks = node.end_ticks = std::nullopt;
  }
}

bool Playback::HasResults(const Recording& recording) const {
  return std::ranges::all_of(recording.steps, [&](const Step& step) {
    if (step.kind == Step::Kind::kExecute) return HasResults(*step.secondary);
    return step.kind != Step::Kind::kTimestamp || ResultOf(recording, step.query) != nullptr;
  });
}

void Playback::PlaySegment(const Segment& segment, std::vector<std::string>& open_labels) {
  segment_ = &segment;
  progress_ = has_ended_ ? Segment::kEnded : Segment::kBegun;
  if (segment.mark != nullptr) progress_ = static_cast<Segment::Mark>(segment.mark->mark());
  Checkpoint(progress_ != Segment::kNotBegun);
  const bool lacks_results = !std::ranges::all_of(
      segment.executions, [this](const Execution& each) { return HasResults(*each.recording); });
  const Recording* outside = nullptr;
  if (lacks_results || (segment.outside != nullptr && segment.HasOpaque())) {
    if (segment.outside != nullptr && HasResults(*segment.outside)) outside = segment.outside.get();
    has_gap_ |= outside == nullptr;
  }
  if (outside != nullptr) TakeTimestamp(*outside, outside->steps.front().query);
  const size_t first = nodes_.size();
  for (const Execution& each : segment.executions) {
    open_labels = Play(*each.recording, each.title, open_labels, !each.recording->is_opaque);
    if (open_labels.size() > kMostCarriedLabels)
      open_labels.erase(open_labels.begin(), open_labels.end() - kMostCarriedLabels);
  }
  if (lacks_results) LoseTimes(first);
  if (outside != nullptr) {
    TakeTimestamp(*outside, outside->steps.back().query);
    if (const auto* start = ResultOf(*outside, outside->steps.front().query);
        start != nullptr && segment.executions.size() == 1) {
      nodes_[first].is_timed = true;
      nodes_[first].lost_times = false;
      nodes_[first].start_ticks = *start;
      nodes_[first].end_ticks = last_ticks_;
    }
  }
  Checkpoint(progress_ == Segment::kEnded);
}

std::vector<std::string> Playback::Play(const Recording& recording, const std::string& title,
                                        const std::vector<std::string>& open_labels,
                                        bool is_timed) {
  const bool has_timestamps = !recording.blocks.empty() || !recording.secondaries.empty();
  is_timed = is_timed && has_timestamps;
  if (is_timed) is_current_ = false;
  Open(GpuItemKind::kCommandBuffer, title, is_timed);
  nodes_.back().lacks_contents = !recording.has_contents;
  const size_t floor = open_.size();
  for (const std::string& label : open_labels) {
    Open(GpuItemKind::kLabel, label, is_timed);
    nodes_.back().began_earlier = true;
  }
  for (const Step& step : recording.steps) {
    switch (step.kind) {
      case Step::Kind::kTimestamp:
        TakeTimestamp(recording, step.query);
        break;
      case Step::Kind::kBreadcrumb:
        // Unless the segment is running, the page is about another use of the command buffer.
        Checkpoint(segment_->mark != nullptr && progress_ == Segment::kBegun &&
                   recording.breadcrumbs->mark() >= step.index);
        break;
      case Step::Kind::kOpenLabel:
      case Step::Kind::kOpenPass:
        Open(step.kind == Step::Kind::kOpenPass ? GpuItemKind::kRenderPass : GpuItemKind::kLabel,
             step.name, is_timed);
        break;
      case Step::Kind::kCloseLabel:
      case Step::Kind::kClosePass:
        Close(step.kind == Step::Kind::kClosePass ? GpuItemKind::kRenderPass : GpuItemKind::kLabel,
              floor);
        break;
      case Step::Kind::kExecute:
        Play(*step.secondary, step.name, {}, !step.secondary->is_opaque);
        break;
      case Step::Kind::kCommand:
        PlayCommand(recording, recording.commands[step.index]);
        break;
    }
  }
  std::vector<std::string> left_open;
  for (const size_t node : std::span(open_).subspan(floor)) {
    if (nodes_[node].kind != GpuItemKind::kLabel) continue;
    nodes_[node].ends_later = true;
    left_open.push_back(nodes_[node].name);
  }
  while (open_.size() >= floor) CloseInnermost();
  return left_open;
}

void Playback::PlayCommand(const Recording& recording, const RecordedCommand& command) {
  Open(KindOf(command.info->role), "", command.is_timed);
  open_.pop_back();
  Played& node = nodes_.back();
  node.command = &command;
  node.last_checkpoint = checkpoints_;
  if (command.is_timed) awaiting_timestamp_.emplace_back(nodes_.size() - 1, &Played::end_ticks);
  const auto* counts = command.statistics ? ResultOf(recording, *command.statistics) : nullptr;
  if (counts != nullptr) node.statistics.assign(counts, counts + format::kGpuStatistics);
}

void Playback::Open(GpuItemKind kind, std::string name, bool is_timed) {
  nodes_.push_back({.kind = kind,
                    .depth = static_cast<uint32_t>(open_.size()),
                    .name = std::move(name),
                    .is_timed = is_timed,
                    .first_checkpoint = checkpoints_});
  open_.push_back(nodes_.size() - 1);
  SetToNow(open_.back(), &Played::start_ticks);
}

void Playback::CloseInnermost() {
  nodes_[open_.back()].last_checkpoint = checkpoints_;
  SetToNow(open_.back(), &Played::end_ticks);
  open_.pop_back();
}

// Labels and render passes need not nest in each other, so what is within is split in two.
void Playback::Close(GpuItemKind kind, size_t floor) {
  size_t count = open_.size();
  while (count > floor && nodes_[open_[count - 1]].kind != kind) --count;
  if (count == floor) return;
  const std::vector within(open_.begin() + count, open_.end());
  while (open_.size() >= count) CloseInnermost();
  for (const size_t node : within) {
    Open(nodes_[node].kind, nodes_[node].name, nodes_[node].is_timed);
    nodes_[node].ends_later = nodes_.back().began_earlier = true;
  }
}

void Playback::SetToNow(size_t node, std::optional<uint64_t> Played::* time) {
  if (!nodes_[node].is_timed) return;
  if (is_current_) {
    nodes_[node].*time = last_ticks_;
  } else {
    awaiting_timestamp_.emplace_back(node, time);
  }
}

void Playback::TakeTimestamp(const Recording& recording, const Query& query) {
  const uint64_t* ticks = ResultOf(recording, query);
  if (ticks == nullptr) return;
  last_ticks_ = *ticks;
  is_current_ = true;
  for (const auto& [node, time] : awaiting_timestamp_) nodes_[node].*time = last_ticks_;
  awaiting_timestamp_.clear();
}

const uint64_t* Playback::ResultOf(const Recording& recording, const Query& query) const {
  const auto found = segment_->readings.find(&recording);
  return found != segment_->readings.end() ? found->second->ResultOf(query) : nullptr;
}

void Playback::Checkpoint(bool was_passed) {
  ++checkpoints_;
  if (was_passed) passed_ = checkpoints_;
}

format::GpuProgress Playback::ProgressOf(const Played& node) const {
  if (passed_ > node.last_checkpoint || passed_ == checkpoints_)
    return format::GpuProgress::kCompleted;
  return passed_ >= std::max<size_t>(node.first_checkpoint, 1) ? format::GpuProgress::kInFlight
                                                               : format::GpuProgress::kNotBegun;
}

}  // namespace hookline::vulkan
