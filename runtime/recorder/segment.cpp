#include "segment.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <utility>

#include "hookline/support/error.h"

namespace hookline::recorder {

Segment Segment::Create(size_t size_bytes) {
  const int id = shmget(IPC_PRIVATE, size_bytes, SHM_NORESERVE | 0600);
  if (id < 0) {
    FailWithErrno("cannot create {} bytes of System V shared memory (`ipcs -l` shows the limits)",
                  size_bytes);
  }
  std::optional<Segment> segment = Attach(id, size_bytes);
  shmctl(id, IPC_RMID, nullptr);
  if (!segment) FailWithErrno("cannot map {} bytes of System V shared memory", size_bytes);
  return std::move(*segment);
}

std::optional<Segment> Segment::Attach(int32_t id, size_t size_bytes) {
  void* address = shmat(id, nullptr, 0);
  if (reinterpret_cast<intptr_t>(address) == -1) return std::nullopt;
  Segment segment(id, address);
  if (segment.Status().shm_segsz == size_bytes) return segment;
  errno = EINVAL;
  return std::nullopt;
}

Segment::Segment(Segment&& other) noexcept
    : id_(other.id_), address_(std::exchange(other.address_, nullptr)) {}

Segment::~Segment() {
  if (address_ != nullptr) shmdt(address_);
}

shmid_ds Segment::Status() const {
  shmid_ds status{};
  shmctl(id_, IPC_STAT, &status);
  return status;
}

void Segment::GiveTo(uid_t user) const {
  shmid_ds status = Status();
  if (std::exchange(status.shm_perm.uid, user) != user) shmctl(id_, IPC_SET, &status);
}

bool SegmentExists(int32_t id) {
  shmid_ds status{};
  return shmctl(id, IPC_STAT, &status) == 0 || errno == EACCES;
}

void WakeAll(std::atomic<uint32_t>& futex) { syscall(SYS_futex, &futex, FUTEX_WAKE, INT_MAX); }

void WaitWhileEqual(std::atomic<uint32_t>& futex, uint32_t value, int64_t timeout_ns) {
  const timespec timeout{.tv_sec = timeout_ns / 1'000'000'000,
                         .tv_nsec = timeout_ns % 1'000'000'000};
  syscall(SYS_futex, &futex, FUTEX_WAIT, value, &timeout);
}

}  // namespace hookline::recorder
