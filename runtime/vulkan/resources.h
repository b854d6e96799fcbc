#pragma once

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "api_tables.h"
#include "hookline/format/gpu_records.h"
#include "pool.h"

namespace hookline::vulkan {

// Memory that the GPU writes and the CPU reads, even after the device is lost.
struct Page {
  static constexpr size_t kBytes = 2048;
  VkBuffer buffer;
  VkDeviceSize offset;
  volatile uint64_t* words;

  // A mark is a number at the page's start.
  [[nodiscard]] uint32_t mark() const { return static_cast<uint32_t>(words[0]); }
};

enum class QueryKind : uint8_t { kTimestamp, kStatistics };

inline constexpr size_t WordsOf(QueryKind kind) {
  return kind == QueryKind::kTimestamp ? 1 : format::kGpuStatistics;
}

// A part of a query pool.
struct Queries {
  static constexpr uint32_t kCount = 32;  // As many as a render pass can have views.
  VkQueryPool pool;
  uint32_t first;
};

static_assert(Queries::kCount * WordsOf(QueryKind::kStatistics) * sizeof(uint64_t) <= Page::kBytes);

// The Vulkan objects that the layer makes for itself on one device.
class Resources {
 public:
  Resources(const Functions& vk, VkDevice device, const VkPhysicalDeviceMemoryProperties& memory);
  ~Resources();

  Pool<Page>::Loan BorrowPage() { return pages_.Borrow(); }
  Pool<VkFence>::Loan BorrowFence();  // Unsignalled.
  Pool<Queries>::Loan BorrowQueries(QueryKind kind) {
    return (kind == QueryKind::kTimestamp ? timestamps_ : statistics_).Borrow();
  }

  // All that is before it has ended when it is written, and nothing after it has begun.
  void WriteMark(VkCommandBuffer commands, const Page& page, uint32_t mark) const;
  // Makes what was written to pages visible to the CPU, and orders it before later writes.
  void PublishPages(VkCommandBuffer commands) const;

 private:
  std::vector<Page> MakePages();
  std::vector<VkFence> MakeFence();
  std::vector<Queries> MakeQueries(QueryKind kind);

  const Functions& vk_;
  VkDevice device_;
  VkPhysicalDeviceMemoryProperties memory_types_;
  std::vector<std::pair<VkBuffer, VkDeviceMemory>> buffers_;
  std::array<std::vector<VkQueryPool>, 2> query_pools_;  // By kind, as the locks are.
  Pool<Page> pages_{[this] { return MakePages(); }};
  Pool<VkFence> fences_{[this] { return MakeFence(); }};
  Pool<Queries> timestamps_{[this] { return MakeQueries(QueryKind::kTimestamp); }};
  Pool<Queries> statistics_{[this] { return MakeQueries(QueryKind::kStatistics); }};
};

}  // namespace hookline::vulkan
