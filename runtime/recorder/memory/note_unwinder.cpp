#include "memory/note_unwinder.h"

#include <array>
#include <utility>

namespace hookline::recorder {

void NoteUnwinder::ReadMappings() {
  mappings_read_ns_ = NowNs();
  for (stacks::Mapping& mapping :
       stacks::ReadMappings(ProcessEntry(static_cast<pid_t>(process_.pid), ""))) {
    stacks::Stacks::NoteMapping(code_, std::move(mapping));
  }
}

void NoteUnwinder::BeginCopy(format::TrackId track, std::string_view registers) {
  constexpr size_t kMostNested = 8;
  std::array<uint64_t, 4> values{};
  registers.copy(reinterpret_cast<char*>(values.data()), sizeof values);
  const auto [return_address, sp, fp, other] = values;
  std::vector<Copy>& copies = copies_[track];
  if (copies.size() == kMostNested) copies.erase(copies.begin());
  copies.push_back({{.pc = return_address - 1, .sp = sp, .fp = fp, .other = other}});
}

void NoteUnwinder::ExtendCopy(format::TrackId track, uint64_t address, std::string_view bytes) {
  const auto copies = copies_.find(track);
  if (copies == copies_.end()) return;
  Copy& copy = copies->second.back();
  if (address == copy.registers.sp + copy.bytes.size() &&
      copy.bytes.size() < HOOKLINE_MOST_STACK_BYTES) {
    copy.bytes += bytes;
  }
}

stacks::Stack NoteUnwinder::TakeStack(format::TrackId track) {
  constexpr int64_t kRereadAfterNs = 10'000'000;
  const auto copies = copies_.find(track);
  if (copies == copies_.end()) return {};
  const Copy copy = std::move(copies->second.back());
  copies->second.pop_back();
  if (copies->second.empty()) copies_.erase(copies);

  const auto unwind = [&] {
    return capture_.stacks().Unwind(static_cast<pid_t>(process_.pid), code_, copy.registers,
                                    copy.bytes, /*is_running=*/false);
  };
  stacks::Stack stack = unwind();
  // The program may have loaded a library that has no hooks, and so did not wait.
  if (!std::exchange(code_.has_missed, false) || NowNs() - mappings_read_ns_ < kRereadAfterNs) {
    return stack;
  }
  ReadMappings();
  return unwind();
}

void NoteUnwinder::Add(format::NoteStack item) {
  constexpr size_t kBlockItems = 2048;
  unwritten_.items.push_back(std::move(item));
  if (unwritten_.items.size() == kBlockItems) Flush();
}

void NoteUnwinder::Flush() {
  if (!unwritten_.items.empty()) capture_.output.Write(std::exchange(unwritten_, {}));
}

}  // namespace hookline::recorder
