#include "results.h"

#include <set>

#include "channel.h"
#include "outbox.h"
#include "zones.h"

namespace hookline::vulkan {

int64_t Results::ToNs(uint64_t ticks) const {
  return std::max<int64_t>(device_.clock.ToNs(ticks, queue_.timestamp_bits()), 1);
}

void Results::AddFinished(const Submission& submission) {
  const Playback playback(submission, /*has_ended=*/true, open_labels_);
  const Played& whole = playback.nodes().front();
  abi::GpuRun run = {submission.number, NowNs()};
  if (whole.has_times()) {
    const auto duration_ns = [&] { return ToNs(*whole.end_ticks) - ToNs(*whole.start_ticks); };
    device_.clock.Constrain(*whole.start_ticks, queue_.timestamp_bits(), submission.submit_ns,
                            NowNs());
    device_.clock.Constrain(*whole.end_ticks, queue_.timestamp_bits(), submission.submit_ns,
                            NowNs());
    run = {submission.number, ToNs(*whole.start_ticks), std::max<int64_t>(duration_ns(), 0), true};
    AddEdges(ZonesOf(playback.nodes()));
  }
  for (const Played& node : playback.nodes()) {
    if (node.lost_times && node.command == nullptr)
      runs_.edges.push_back({.name = format::kGpuPrefix + node.name, .is_piece = true});
  }
  runs_.runs.push_back(run);
  if (submission.report) {
    SendItems(*submission.report, submission, playback, format::GpuProgress::kCompleted);
  }
}

void Results::AddEdges(const std::vector<Zone>& zones) {
  for (const Zone& zone : zones) {
    runs_.edges.push_back({format::kGpuPrefix + zone.subject.name, ToNs(zone.start_ticks),
                           zone.subject.began_earlier || zone.subject.ends_later});
    AddEdges(zone.children);
    runs_.edges.push_back({"", ToNs(zone.end_ticks)});
  }
}

void Results::SendRuns() {
  if (runs_.runs.empty()) return;
  runs_.queue = queue_.id();
  runs_.queue_name = queue_.Name();
  runs_.device = device_.traits.name;
  runs_.clock = device_.clock.is_calibrated() ? "calibrated" : "estimated";
  if (queue_.timestamp_bits() == 0) runs_.clock = "none";
  Send(runs_);
  runs_ = {};
}

uint64_t Results::ProgressOf(const Pending& oldest) const {
  uint64_t progress = oldest.submissions.front().number << 32;
  for (const Submission& submission : oldest.submissions) {
    if (submission.segments.front().mark == nullptr) continue;
    std::vector<std::string> labels;
    progress += Playback(submission, /*has_ended=*/false, labels).checkpoints_passed();
  }
  return progress;
}

void Results::SendHang(const format::GpuReport& report, bool is_stuck) const {
  constexpr size_t kMostSubmissions = 64;
  std::vector<std::string> labels = open_labels_;
  size_t count = 0;
  bool is_held_up = false;
  for (const std::shared_ptr<const Pending>& pending : queue_.AllPending()) {
    // After a loss, a fence may be signalled whether or not its work ran.
    const bool has_ended =
        report.kind == format::GpuReportKind::kTimeout && pending->completion().has_ended();
    const bool is_behind = is_held_up;
    for (const Submission& submission : pending->submissions) {
      const Playback playback(submission, has_ended, labels);
      if (has_ended) continue;
      if (++count > kMostSubmissions) return;
      const bool is_blind = submission.segments.front().mark == nullptr;
      SendItems(
          report, submission, playback,
          is_blind && is_behind ? std::optional(format::GpuProgress::kNotBegun) : std::nullopt);
      is_held_up |= is_stuck && playback.ProgressOf(playback.nodes().front()) !=
                                    format::GpuProgress::kCompleted;
    }
  }
}

format::GpuItem Results::ItemOf(const Played& node) const {
  format::GpuItem item = {.kind = node.kind, .depth = node.depth, .name = node.name};
  if (node.kind == format::GpuItemKind::kSubmit) item.name = "submit to " + queue_.Name();
  if (node.lacks_contents) item.result = "contents not kept";
  if (node.has_times() && device_.clock.is_set()) {
    item.start_ns = ToNs(*node.start_ticks);
    item.duration_ns = std::max<int64_t>(ToNs(*node.end_ticks) - item.start_ns, 0);
  }
  if (node.command == nullptr) return item;
  item.name = node.command->info->name;
  item.parameters = node.command->parameters;
  item.cpu_ns = node.command->cpu_ns;
  item.statistics = node.statistics;
  if (const Object* pipeline = node.command->pipeline.get()) {
    item.pipeline = device_.objects.Describe(*pipeline);
    item.shaders = device_.objects.DescribeShaders(*pipeline);
  }
  return item;
}

void Results::SendItems(format::GpuReport report, const Submission& submission,
                        const Playback& playback,
                        std::optional<format::GpuProgress> progress) const {
  report.submission = submission.number;
  std::set<const Object*> objects;
  for (const Played& node : playback.nodes()) {
    report.items.push_back(ItemOf(node));
    report.items.back().progress = progress.value_or(playback.ProgressOf(node));
    if (node.command == nullptr) continue;
    objects.insert(node.command->pipeline.get());
    for (const std::shared_ptr<const Object>& set : node.command->sets) objects.insert(set.get());
  }
  objects.erase(nullptr);
  for (const Object* object : objects) {
    const bool is_pipeline = object->type == VK_OBJECT_TYPE_PIPELINE;
    report.items.push_back({.kind = format::GpuItemKind::kObject,
                            .name = device_.objects.Describe(*object),
                            .parameters = is_pipeline
                                              ? object->description
                                              : device_.objects.DescribeDescriptors(*object),
                            .result = is_pipeline ? "pipeline" : "descriptor set",
                            .shaders = device_.objects.DescribeShaders(*object)});
  }
  Post(std::move(report));
}

}  // namespace hookline::vulkan
