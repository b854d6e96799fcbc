#include "request.h"

#include <algorithm>
#include <array>

#include "hookline/abi/control.h"
#include "hookline/format/wire.h"
#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

constexpr size_t kMaxRequestBytes = 1 << 16;

// Only the part in use takes memory.
struct Mailbox {
  static constexpr uint64_t kMagic = 0x786f626c69614d48 + abi::kVersion;
  uint64_t magic;
  std::atomic<uint32_t> answered;  // A futex.
  uint32_t size;
  std::array<char, size_t{1} << 28> bytes;

  void Put(const auto& message) {
    std::string text;
    format::Serialize(message, text);
    size = text.copy(bytes.data(), bytes.size());
  }

  // From a copy, which the other side cannot change meanwhile.
  bool Get(auto& message, size_t most_bytes) const {
    const std::string copy(bytes.data(), std::min<size_t>(size, most_bytes));
    std::string_view text = copy;
    return format::Deserialize(text, message);
  }
};

}  // namespace

Reply Ask(const Segment& lobby, const Request& request) {
  constexpr int kNaps = 500;
  constexpr int64_t kNapNs = 10'000'000;
  const Segment segment = Segment::Create(sizeof(Mailbox));
  segment.GiveTo(lobby.Status().shm_perm.cuid);
  auto& mailbox = segment.As<Mailbox>();
  mailbox.magic = Mailbox::kMagic;
  mailbox.Put(request);
  for (int nap = 0; mailbox.answered == 0; ++nap) {
    if (nap == kNaps) {
      Fail("the recorder, process {}, does not answer; is it stopped?", lobby.Status().shm_cpid);
    }
    lobby.As<abi::Lobby>().Post(segment.id());
    WakeAll(lobby.As<abi::Lobby>().doorbell);
    WaitWhileEqual(mailbox.answered, 0, kNapNs);
  }
  Reply reply;
  if (!mailbox.Get(reply, mailbox.bytes.size())) Fail("the answer is too long; select less");
  if (!reply.error.empty()) throw Error(reply.error);
  return reply;
}

bool Answer(int32_t segment_id, const std::function<Reply(const Request&)>& answer) {
  const std::optional<Segment> segment = Segment::Attach(segment_id, sizeof(Mailbox));
  if (!segment || segment->As<Mailbox>().magic != Mailbox::kMagic) return false;
  auto& mailbox = segment->As<Mailbox>();
  if (mailbox.answered != 0) return true;  // It was posted again while we worked on it.
  try {
    Request request;
    if (!mailbox.Get(request, kMaxRequestBytes)) Fail("the selector is too long");
    mailbox.Put(answer(request));
  } catch (const Error& error) {
    mailbox.Put(Reply{.error = error.what()});
  }
  mailbox.answered = 1;
  WakeAll(mailbox.answered);
  return true;
}

}  // namespace hookline::recorder
