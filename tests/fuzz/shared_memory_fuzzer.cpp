// A program that logs anything and writes anywhere in the memory that it shares with a recorder.
// The recorder must neither crash nor hang, and its trace must be readable.

#include <fuzzer/FuzzedDataProvider.h>
#include <sched.h>

#include <random>

#include "control/mailbox.h"
#include "fake_program.h"
#include "fuzzer.h"
#include "hookline/abi/note_kinds.h"
#include "hookline/format/wire.h"

namespace hookline::fuzz {
namespace {

class Vandal {
 public:
  explicit Vandal(FuzzedDataProvider& data) : data_(data), program_(ChooseOptions(data)) {
    for (abi::ThreadSlot*& slot : slots_) slot = &program_.StartThread();
  }

  void Run() {
    while (data_.remaining_bytes() != 0) {
      abi::ThreadSlot& slot = *slots_[Below(slots_.size())];
      const uint32_t action = Below(16);
      if (action < 7) LogEvents(slot);
      if (action >= 7 && action < 11) LogNote(slot);
      if (action == 11 || action == 12) ScribbleSomewhere(slot);
      if (action == 13) Ask();
      if (action == 14 && Below(4) == 0) slot.life.futex = FUTEX_OWNER_DIED;
      if (action == 15 && rounds_left_-- > 0) program_.Step();
    }
    program_.Step();
    program_.Finish();
  }

 private:
  static recorder::Options ChooseOptions(FuzzedDataProvider& data) {
    recorder::Options options;
    if (data.ConsumeBool()) options = testing::FakeProgram::EverythingOn();
    if (data.ConsumeBool()) options.flight = {.keep_frames = 2, .save_over_ns = 1};
    if (data.ConsumeBool()) options.frame = {format::FrameMode::kCall, Selector("a")};
    return options;
  }

  uint32_t Below(uint32_t end) { return data_.ConsumeIntegralInRange<uint32_t>(0, end - 1); }
  uint64_t Usually(uint64_t value) { return Below(16) != 1 ? value : Wild(); }
  uint64_t Wild() { return data_.ConsumeIntegral<uint64_t>() >> Below(64); }

  void LogEvents(abi::ThreadSlot& slot) {
    const uint32_t flag = Below(2) == 0 ? 0 : program_.FlagOf(Below(2) == 0 ? "a" : "b");
    const uint32_t what = Usually((Below(12) << HOOKLINE_FLAG_ID_BITS) | flag);
    uint32_t frame = Usually(-16 * Below(8));
    const uint64_t ticks = Usually(program_.Ticks());
    const uint32_t count = Below(16) == 1 ? Below(3000) : 1;
    for (uint32_t i = 0; i < count; ++i, frame -= 16) program_.Log(slot, what, frame, ticks);
  }

  void LogNote(abi::ThreadSlot& slot) {
    constexpr std::array kOrders = {HOOKLINE_NOTE_FIBER_SWITCH, HOOKLINE_NOTE_FIBER_DONE,
                                    HOOKLINE_NOTE_ENABLE, HOOKLINE_NOTE_DISABLE,
                                    HOOKLINE_NOTE_SNAPSHOT};
    const uint32_t kind =
        Below(2) == 0 ? Below(HOOKLINE_NOTE_FREE + 2) : data_.PickValueInArray(kOrders);
    const uint64_t key = Below(3);
    const uint64_t ticks = Usually(program_.Ticks());
    program_.Note(slot, {.key = key, .kind = kind}, ticks, Text());
  }

  std::string Text() {
    return data_.PickValueInArray({"", "a", "re:", "file:", "group:", "*"}) +
           data_.ConsumeBytesAsString(Below(12));
  }

  void Scribble(void* start, size_t bytes) {
    auto* const words = static_cast<uint32_t*>(start);
    const uint32_t index = Below(bytes / sizeof(uint32_t));
    words[index] = Below(2) == 0 ? Below(abi::kMaxPages + 2) : Wild();
  }

  void ScribbleSomewhere(abi::ThreadSlot& slot) {
    abi::Buffers& buffers = program_.buffers();
    const abi::PageIndex page = slot.page % abi::kMaxPages;
    char* const control = reinterpret_cast<char*>(&program_.control());
    auto& lobby = program_.lobby().As<abi::Lobby>();
    switch (Below(9)) {
      case 0:
        return Scribble(control, sizeof(abi::Control));
      case 1:  // A second module, much like the first.
        std::copy_n(control + sizeof(abi::Module), sizeof(abi::Module), control + kSecondModule);
        *reinterpret_cast<uint32_t*>(control + kSecondModule) = 4 * sizeof(abi::Module);
        reinterpret_cast<abi::Module*>(control + kSecondModule)->flags_end =
            program_.control().modules_end = Usually(5 * sizeof(abi::Module));
        return Scribble(control + kSecondModule, 64);
      case 2:
        ++lobby.doorbell;
        return Scribble(&lobby, 48);
      case 3:
        return Scribble(&buffers, offsetof(abi::Buffers, next_page));
      case 4:
        return Scribble(&buffers.next_page[page], sizeof(abi::PageIndex));
      case 5:
        buffers.next_page[page] = slots_[Below(slots_.size())]->page.load();
        return;
      case 6:
        return Scribble(&buffers.pages[page], 256);
      case 7:
        return Scribble(&buffers.threads[Below(8)], sizeof slot);
      default:
        return Scribble(&slot, sizeof slot);
    }
  }

  void Ask() {
    if (mailboxes_.size() == 4) return;
    const auto& segment =
        mailboxes_.emplace_back(recorder::Segment::Create(sizeof(recorder::Mailbox)));
    auto& mailbox = segment.As<recorder::Mailbox>();
    mailbox.magic = recorder::Mailbox::kMagic;
    const auto verb = static_cast<recorder::Verb>(Below(5));
    mailbox.Put(recorder::Request{verb, Text()});
    if (Below(4) == 1) Scribble(&mailbox, 24);
    program_.lobby().As<abi::Lobby>().Post(segment.id());
  }

  static constexpr size_t kSecondModule = 3 * sizeof(abi::Module);

  FuzzedDataProvider& data_;
  testing::FakeProgram program_;
  std::array<abi::ThreadSlot*, 3> slots_{};
  std::vector<recorder::Segment> mailboxes_;
  int rounds_left_ = 3;  // Each one sleeps.
};

// Wild segment ids must not lead the recorder to other programs on this machine.
const bool kIsIsolated = unshare(CLONE_NEWUSER | CLONE_NEWIPC) == 0;

}  // namespace

std::vector<std::string> Seeds() {
  std::mt19937 random(1);
  std::vector<std::string> seeds;
  for (size_t size = 50; size <= 2000; size += 50) {
    std::ranges::generate(seeds.emplace_back(size, '\0'), std::ref(random));
  }
  return seeds;
}

void Try(std::string_view input) {
  Require(kIsIsolated, "this user may create a namespace");
  FuzzedDataProvider data(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  Vandal(data).Run();
}

}  // namespace hookline::fuzz
