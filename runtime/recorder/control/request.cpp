#include "control/request.h"

#include "control/mailbox.h"
#include "hookline/abi/control.h"
#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

constexpr size_t kMaxRequestBytes = 1 << 16;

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
    if (request.verb > Verb::kSnapshot) Fail("this recorder does not know that request");
    mailbox.Put(answer(request));
  } catch (const Error& error) {
    mailbox.Put(Reply{.error = error.what()});
  }
  mailbox.answered = 1;
  WakeAll(mailbox.answered);
  return true;
}

}  // namespace hookline::recorder
