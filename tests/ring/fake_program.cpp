#include "fake_program.h"

#include <cstring>
#include <sstream>
#include <utility>

#include "functions/module_file.h"

namespace hookline::testing {
namespace {

void* WhereMapped(int32_t segment) {
  std::istringstream lines(ReadWholeFile("/proc/self/maps"));
  for (std::string line; std::getline(lines, line);) {
    std::string range, permissions, offset, device, name;
    int32_t inode = 0;
    std::istringstream(line) >> range >> permissions >> offset >> device >> inode >> name;
    if (name.starts_with("/SYSV") && inode == segment) {
      return reinterpret_cast<void*>(std::stoull(range, nullptr, 16));
    }
  }
  Fail("the recorder has not mapped segment {}", segment);
}

void Append(auto& to, const auto& more) { to.insert(to.end(), more.begin(), more.end()); }

}  // namespace

FakeProgram::FakeProgram(recorder::Options options)
    : options_(std::move(options)),
      control_(recorder::Segment::Create(abi::Control::kSegmentBytes)) {
  options_.output = dir_ / "run.hlt";
  options_.notify = [this](const std::string& message) { messages_.push_back(message); };
  control().magic = abi::Control::kMagic;
  control().version = abi::kVersion;
  control().machine = abi::kThisMachine;
  control().buffers = abi::kNoSegment;
  AddSampleModule();

  recorder_.emplace(options_);
  control().lobby = recorder_->lobby_id();
  lobby_.emplace(recorder::Segment::Attach(recorder_->lobby_id(), sizeof(abi::Lobby)).value());
  lobby_->As<abi::Lobby>().Post(control_.id());
  Step();
  buffers_ = static_cast<abi::Buffers*>(WhereMapped(control().buffers));
}

recorder::Options FakeProgram::EverythingOn() { return {.rules = {{true, Selector("*")}}}; }

void FakeProgram::AddSampleModule() {
  constexpr uint32_t kUnit = sizeof(abi::Module);
  auto& module = control_.As<abi::Module>(control().first_module = kUnit);
  module.flags_begin = 2 * kUnit;
  module.flags_end = control().modules_end = 3 * kUnit;
  std::string_view(HOOKLINE_SAMPLE_MODULE).copy(module.path.data(), module.path.size());
  struct stat status{};
  stat(HOOKLINE_SAMPLE_MODULE, &status);
  module.identity = abi::FileIdentity::Of(status);
  for (const recorder::GuardedFunction& site :
       recorder::ReadGuardedFunctions(File::OpenForReading(HOOKLINE_SAMPLE_MODULE))) {
    flags_[site.symbol] = module.flags_begin + site.flag_index;
  }
}

abi::ThreadSlot& FakeProgram::StartThread() {
  abi::ThreadSlot& slot = buffers_->threads.at(started_threads_++);
  slot.tid = started_threads_;
  slot.stack_top = 0;
  slot.cursor = (slot.page * sizeof(abi::Page)) + sizeof(abi::Gap);
  slot.state = abi::SlotState::kRunning;
  return slot;
}

bool FakeProgram::TurnPage(abi::ThreadSlot& slot) {
  const abi::FreeList head = buffers_->free_pages;
  if (!recorder::EventPool::IsPage(head.top)) return false;
  buffers_->free_pages = {buffers_->next_page[head.top].exchange(abi::kNoPage), head.changes + 1};
  slot.cursor = (head.top * sizeof(abi::Page)) + sizeof(abi::Gap);
  buffers_->next_page[slot.page.exchange(head.top) % abi::kMaxPages] = head.top;
  return true;
}

// The cursor here is an offset into the pages, and so safe whatever a test has done to it.
void FakeProgram::Log(abi::ThreadSlot& slot, uint32_t what, uint32_t frame, uint64_t ticks,
                      std::string_view extra) {
  const auto put = [&](uint32_t kind, uint32_t value, std::string_view bytes, size_t size) {
    char* place = reinterpret_cast<char*>(buffers_->pages.data()) + slot.cursor;
    bytes.copy(place + sizeof(abi::Event), bytes.size());
    new (place) abi::Event{.ticks = ticks, .frame = value, .what = kind};
    slot.cursor += sizeof(abi::Event) + size;
  };
  slot.cursor = (slot.cursor % sizeof buffers_->pages) & -sizeof(abi::Event);
  const size_t size = (extra.size() + sizeof(abi::Event) - 1) & -sizeof(abi::Event);
  const size_t room = -slot.cursor % sizeof(abi::Page);
  if (room < sizeof(abi::Event) + size) {
    if (room != 0) put(HOOKLINE_PADDING, room - sizeof(abi::Event), "", room - sizeof(abi::Event));
    if (!TurnPage(slot)) return;
  }
  put(what, extra.empty() ? frame : size, extra, size);
}

void FakeProgram::Note(abi::ThreadSlot& slot, abi::Note note, uint64_t ticks,
                       std::string_view text) {
  note.text_bytes = text.size();
  Log(slot, HOOKLINE_NOTE | FlagOf("note"), 0, ticks,
      std::string(reinterpret_cast<const char*>(&note), sizeof note).append(text));
}

Recording FakeProgram::Finish() {
  recorder_->Finish();
  Recording recording = {.messages = messages_};
  format::TraceReader reader(File::OpenForReading(options_.output));
  format::ZoneEvents events;
  while (const std::optional<format::Record> record = reader.Next()) {
    if (std::holds_alternative<format::Damage>(*record)) Fail("the recorder wrote a bad block");
    if (const auto* track = std::get_if<format::Track>(&*record)) {
      recording.tracks[track->id] = *track;
    } else if (const auto* loss = std::get_if<format::Loss>(&*record)) {
      if (loss->reason != format::LossReason::kStall) recording.losses.push_back(*loss);
    } else if (const auto* block = std::get_if<format::Notes>(&*record)) {
      for (const format::Note& note : block->notes) recording.notes[note.track].push_back(note);
    } else if (const auto* zones = std::get_if<format::Zones>(&*record)) {
      if (!format::DecodeZones(*zones, events)) Fail("the recorder wrote bad zones");
      Append(recording.events[zones->track].codes, events.codes);
      Append(recording.events[zones->track].times_ns, events.times_ns);
    }
  }
  return recording;
}

}  // namespace hookline::testing
