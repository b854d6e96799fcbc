#include "gpu_receiver.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace hookline::recorder {

static_assert(static_cast<uint32_t>(format::NoteKind::kGpuSubmit) == abi::kGpuSubmitNote);
static_assert(static_cast<uint32_t>(format::NoteKind::kGpuWait) == abi::kGpuWaitNote);

// A message that lacks a piece is dropped; the pieces' loss is in the trace already.
void GpuReceiver::AddPiece(uint64_t key, double piece_count, std::string_view text) {
  constexpr size_t kMostPartials = 16;
  const uint64_t number = key >> abi::kGpuPieceBits;
  if (partials_.size() == kMostPartials && !partials_.contains(number))
    partials_.erase(partials_.begin());
  Partial& partial = partials_[number];
  if (key != (number << abi::kGpuPieceBits) + partial.pieces) return;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_escaped = text[i] == abi::kGpuEscape && i + 1 < text.size();
    partial.bytes += is_escaped ? static_cast<char>(text[++i] - 1) : text[i];
  }
  if (static_cast<double>(++partial.pieces) == piece_count)
    Take(partials_.extract(number).mapped().bytes);
}

void GpuReceiver::Take(std::string_view message) try {
  const auto read = [&message](auto& body) {
    if (!format::Deserialize(message, body, format::kLimitsOf<format::GpuReport>))
      Fail("it is cut short");
  };
  abi::GpuMessage kind{};
  read(kind);
  if (abi::GpuRuns runs; kind == abi::GpuMessage::kRuns) {
    read(runs);
    return Add(runs);
  }
  if (uint64_t frame = 0; kind != abi::GpuMessage::kReport) {
    constexpr size_t kMostFrames = 1 << 16;
    read(frame);
    auto& frames = kind == abi::GpuMessage::kFrameWanted ? wanted_frames_ : captured_frames_;
    if (frames.size() < kMostFrames) frames.insert(frame);
    return;
  }
  format::GpuReport report;
  abi::GpuPart part;
  read(report);
  read(part);
  Add(std::move(report), part);
} catch (const Error& error) {
  capture_.NotifyOnce(fmt::format("a message from the Vulkan layer in process {} is lost: {}",
                                  process_.pid, error.what()));
}

void GpuReceiver::Add(const abi::GpuRuns& runs) {
  constexpr size_t kMostQueues = 4096;
  if (queues_.size() == kMostQueues && !queues_.contains(runs.queue)) Fail("too many queues");
  Queue& queue = queues_[runs.queue];
  if (queue.track.id == 0) {
    queue.track = {0, format::TrackKind::kGpuQueue, process_.id, 0, runs.queue_name};
    capture_.output.AddTrack(queue.track);
  } else if (std::exchange(queue.track.name, runs.queue_name) != runs.queue_name) {
    capture_.output.Write(queue.track);
  }
  const auto within_capture = [this, now_ns = NowNs()](int64_t ts_ns) {
    return std::clamp(ts_ns, start_ns_, now_ns);
  };
  for (const abi::GpuEdge& edge : runs.edges) {
    if (edge.ts_ns == 0) {
      FunctionFor(edge);
      capture_.NotifyOnce(fmt::format(
          "some GPU zones of process {} went untimed, as when a command buffer is submitted again "
          "while it runs; their functions are marked partial",
          process_.pid));
      continue;
    }
    AddEdge(queue, edge.name.empty() ? format::kExitCode : FunctionFor(edge),
            within_capture(edge.ts_ns));
  }
  for (const abi::GpuRun& run : runs.runs) {
    while (!queue.open.empty()) AddEdge(queue, format::kExitCode, 0);
    const double duration_ns = run.is_timed ? static_cast<double>(run.duration_ns) : -1;
    capture_.output.AddNote({.kind = format::NoteKind::kGpuRun,
                             .track = queue.track.id,
                             .ts_ns = within_capture(run.start_ns),
                             .name = runs.device,
                             .key = run.submission,
                             .value_bits = std::bit_cast<uint64_t>(duration_ns),
                             .text = runs.clock});
  }
}

// What follows a lost part is left out, since it would be given the wrong parents.
void GpuReceiver::Add(format::GpuReport report, abi::GpuPart part) {
  constexpr size_t kMostTrees = 1 << 16;
  constexpr size_t kMostEarlyParts = 32;
  report.process = process_.id;
  if (trees_.size() > kMostTrees) MarkIfCutShort(trees_.extract(trees_.begin()).mapped());
  const auto [entry, is_new] = trees_.try_emplace({report.id, report.submission});
  Tree& tree = entry->second;
  if (is_new) {
    tree = {report, part.item_total};
    tree.heading.items = std::vector<format::GpuItem>();
    Announce(tree.heading);
  }
  if (report.items.empty()) return;
  if (tree.early_parts.size() < kMostEarlyParts || part.first_item == tree.items_written)
    tree.early_parts[part.first_item] = std::move(report);
  while (const auto next = tree.early_parts.extract(tree.items_written)) {
    capture_.output.Write(next.mapped());
    tree.items_written += next.mapped().items.size();
  }
}

void GpuReceiver::MarkIfCutShort(const Tree& tree) {
  if (tree.items_written >= tree.item_total) return;
  format::GpuReport report = tree.heading;
  report.items.push_back(
      {.kind = report.submission == 0 ? format::GpuItemKind::kCall : format::GpuItemKind::kOther,
       .name = fmt::format("(cut short: {} of {} items are lost)",
                           tree.item_total - tree.items_written, tree.item_total)});
  capture_.output.Write(report);
  capture_.NotifyOnce(fmt::format("a GPU report of process {} is cut short", process_.pid));
}

void GpuReceiver::Announce(const format::GpuReport& report) {
  capture_.output.Write(report);
  if (report.kind == format::GpuReportKind::kFrame) return;
  if (capture_.flight) capture_.flight->RequestSave(report.ts_ns);
  capture_.NotifyOnce(fmt::format(
      "process {} {}; `hookline profile FILE --by gpu-hang` shows what was running", process_.pid,
      report.kind == format::GpuReportKind::kTimeout ? "has a GPU queue that makes no progress"
                                                     : "has lost its GPU"));
}

// Each calibration moves the clock a little, so times are held in order here.
void GpuReceiver::AddEdge(Queue& queue, format::FunctionId code, int64_t ts_ns) {
  constexpr uint32_t kBlockEvents = 1 << 16;
  const bool is_exit = code == format::kExitCode;
  if (is_exit ? queue.open.empty() : queue.open.size() == format::kMaxDepth) return;
  queue.now_units = std::max(queue.now_units, ts_ns / format::kTimeUnitNs);
  if (!queue.encoder) queue.encoder.emplace(queue.track.id, queue.now_units, queue.open);
  queue.encoder->Append({&code, 1}, {&queue.now_units, 1});
  is_exit ? queue.open.pop_back()
          : queue.open.push_back({code, queue.now_units * format::kTimeUnitNs});
  queue.entries += is_exit ? 0 : 1;
  if (queue.encoder->event_count() == kBlockEvents) Flush(queue);
}

format::FunctionId GpuReceiver::FunctionFor(const abi::GpuEdge& edge) {
  const format::FunctionId id = capture_.catalog.GpuFunction(edge.name);
  if (edge.is_piece) capture_.catalog.MarkPartial(id);
  for (format::Function* function : capture_.catalog.TakeNews()) {
    capture_.selection.Admit(*function);
    capture_.output.AddFunctions({*function});
  }
  return id;
}

void GpuReceiver::Flush(Queue& queue) {
  if (!queue.encoder) return;
  capture_.output.AddZones(std::move(*queue.encoder).Finish(), std::exchange(queue.entries, 0));
  queue.encoder.reset();
}

void GpuReceiver::Flush() {
  for (auto& [number, queue] : queues_) Flush(queue);
}

void GpuReceiver::End(int64_t ts_ns) {
  Flush();
  for (const auto& [key, tree] : trees_) MarkIfCutShort(tree);
  for (const uint64_t frame : wanted_frames_) {
    if (captured_frames_.contains(frame)) continue;
    capture_.NotifyOnce(fmt::format(
        "frame {} was not captured: the recording of process {} ended first", frame, process_.pid));
  }
  for (const auto& [number, queue] : queues_) {
    capture_.output.Write(format::TrackEnd{.track = queue.track.id, .ts_ns = ts_ns});
    capture_.output.NoteEnded(queue.track);
  }
}

}  // namespace hookline::recorder
