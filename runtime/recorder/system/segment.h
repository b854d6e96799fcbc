#pragma once

#include <sys/shm.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace hookline::recorder {

// An attached System V shared-memory segment.
class Segment {
 public:
  // Zeroed, private to this user, and gone once nothing has it attached.
  static Segment Create(size_t size_bytes);
  // Nothing, with the cause in `errno`, unless it can be attached and has exactly this size.
  static std::optional<Segment> Attach(int32_t id, size_t size_bytes);

  Segment(Segment&& other) noexcept;
  Segment& operator=(Segment&&) = delete;
  ~Segment();

  template <typename T>
  [[nodiscard]] T& As(size_t offset = 0) const {
    return *reinterpret_cast<T*>(static_cast<char*>(address_) + offset);
  }
  [[nodiscard]] int32_t id() const { return id_; }
  [[nodiscard]] shmid_ds Status() const;

  // Lets another user's program reach a segment that root made.
  void GiveTo(uid_t user) const;

 private:
  Segment(int32_t id, void* address) : id_(id), address_(address) {}

  int32_t id_;
  void* address_;
};

bool SegmentExists(int32_t id);

void WakeAll(std::atomic<uint32_t>& futex);
void WaitWhileEqual(std::atomic<uint32_t>& futex, uint32_t value, int64_t timeout_ns);

}  // namespace hookline::recorder
