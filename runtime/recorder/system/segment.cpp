#include "system/segment.h"

#include <linux/futex.h>
#include <sys/mman.h>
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
  shmid_ds status{};
  if (shmctl(id, IPC_STAT, &status) != 0) return std::nullopt;
  errno = EINVAL;
  if (status.shm_segsz != size_bytes) return std::nullopt;

  // `abi::Buffers` is aligned more strictly than the kernel would choose.
  constexpr size_t kAlignment = 65536;
  const size_t reserved = size_bytes + (2 * kAlignment);
  char* const area =
      static_cast<char*>(mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (area == MAP_FAILED) return std::nullopt;
  char* const address = area + kAlignment - (reinterpret_cast<uintptr_t>(area) % kAlignment);
  if (shmat(id, address, SHM_REMAP) != address) {
    munmap(area, reserved);
    return std::nullopt;
  }
  char* const end = address + size_bytes + (-size_bytes % getpagesize());
  munmap(area, address - area);
  munmap(end, area + reserved - end);
  return Segment(id, address);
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
