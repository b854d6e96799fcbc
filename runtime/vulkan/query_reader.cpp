#include "query_reader.h"

#include <algorithm>
#include <utility>

#include "dispatch.h"
#include "own_commands.h"

namespace hookline::vulkan {
namespace {

// A result that is not available is left as it was.
constexpr uint64_t kUnwritten = UINT64_MAX;

size_t WordsIn(const QueryBlock& block) { return block.used * WordsOf(block.kind); }

// False if any result has yet to come.
bool ReadPages(Reading& reading) {
  bool is_whole = true;
  reading.words.resize(reading.pages.size());
  for (size_t i = 0; i < reading.pages.size(); ++i) {
    const QueryBlock& block = reading.recording->blocks[i];
    const size_t each = WordsOf(block.kind);
    std::vector<uint64_t>& words = reading.words[i];
    words.assign(reading.pages[i]->words, reading.pages[i]->words + WordsIn(block));
    for (const auto& [first, count] : block.runs)
      is_whole &=
          std::count(&words[first * each], &words[first * each] + (count * each), kUnwritten) == 0;
  }
  return is_whole;
}

}  // namespace

const uint64_t* Reading::ResultOf(const Query& query) const {
  if (!is_read || query.block >= words.size()) return nullptr;
  const uint64_t* result =
      &words[query.block][query.slot * WordsOf(recording->blocks[query.block].kind)];
  return *result != kUnwritten ? result : nullptr;
}

void QueryReader::Renew(const std::shared_ptr<Reading>& next, OwnCommands& commands,
                        Carrier& carrier) {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr last = std::exchange(next->recording->last_reading, next).lock();
  const bool is_free = last == nullptr ||
                       (last->copy == nullptr && (last->is_read || Save(last, commands, carrier)));
  next->was_reset_on_host = is_free && device_.traits.resets_on_host;
  for (const QueryBlock& block : next->recording->blocks) {
    const Queries& queries = *block.queries;
    if (next->was_reset_on_host) {
      device_.vk.vkResetQueryPoolEXT(device_.handle, queries.pool, queries.first, block.used);
    } else if (VkCommandBuffer handle = commands.Get()) {
      device_.vk.vkCmdResetQueryPool(handle, queries.pool, queries.first, block.used);
    }
  }
}

// A command buffer for simultaneous use may be submitted while it is pending. Any other should have
// ended, though its fence may come later. But until a reset on the GPU has run, the CPU would read
// the results of the run before.
bool QueryReader::Save(const std::shared_ptr<Reading>& reading, OwnCommands& commands,
                       Carrier& carrier) {
  const bool has_ended = device_.fences.HasEnded(*reading->run);
  const bool should_have_ended = has_ended || !reading->recording->is_simultaneous;
  if (should_have_ended && device_.traits.is_llvmpipe) {
    Copy(reading, /*waits=*/false, commands, carrier);
    return false;
  }
  const bool may_read = has_ended || (should_have_ended && reading->was_reset_on_host);
  const bool is_done = may_read && (ReadOnHost(*reading) || has_ended);
  if (!is_done && reading->is_worth_a_wait) {
    Copy(reading, /*waits=*/true, commands, carrier);
  } else {
    reading->is_read = true;
  }
  return is_done;
}

void QueryReader::CopyEnded(const std::shared_ptr<Reading>& reading, OwnCommands& commands,
                            Carrier& carrier) {
  const std::lock_guard lock(mutex_);
  if (!reading->is_read && reading->copy == nullptr)
    Copy(reading, /*waits=*/false, commands, carrier);
}

QueryReader::State QueryReader::Fetch(Reading& reading) {
  const std::lock_guard lock(mutex_);
  if (reading.is_read) return State::kRead;
  if (reading.copy != nullptr) {
    // llvmpipe's writes are a CPU's, and so can be read while what follows them runs, or hangs.
    const bool has_ended = device_.fences.HasEnded(*reading.copy);
    const bool is_whole = (has_ended || device_.traits.is_llvmpipe) && ReadPages(reading);
    if (!has_ended && !is_whole) return State::kAwaitsCopy;
  } else if (device_.traits.is_llvmpipe) {
    return State::kAwaitsCopy;
  } else if (!ReadOnHost(reading)) {
    return State::kMissing;
  }
  std::call_once(first_results_, FinishDevicesAtExit);
  reading.is_read = true;
  return State::kRead;
}

bool QueryReader::ReadOnHost(Reading& reading) {
  bool is_whole = true;
  reading.words.clear();
  for (const QueryBlock& block : reading.recording->blocks) {
    std::vector<uint64_t>& words = reading.words.emplace_back(WordsIn(block), kUnwritten);
    const size_t stride = WordsOf(block.kind) * sizeof(uint64_t);
    for (const auto& [first, count] : block.runs) {
      is_whole &= device_.vk.vkGetQueryPoolResults(
                      device_.handle, block.queries->pool, block.queries->first + first, count,
                      count * stride, &words[first * WordsOf(block.kind)], stride,
                      VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
    }
  }
  if (is_whole) std::call_once(first_results_, FinishDevicesAtExit);
  return is_whole;
}

void QueryReader::Copy(const std::shared_ptr<Reading>& reading, bool waits, OwnCommands& commands,
                       Carrier& carrier) {
  reading->copy = carrier.completion;
  carrier.copied.push_back(reading);
  VkCommandBuffer handle = commands.Get();
  if (handle == VK_NULL_HANDLE) return;
  for (const QueryBlock& block : reading->recording->blocks) {
    Pool<Page>::Loan page = device_.resources.BorrowPage();
    if (page == nullptr) break;
    std::fill_n(page->words, WordsIn(block), kUnwritten);
    const size_t stride = WordsOf(block.kind) * sizeof(uint64_t);
    for (const auto& [first, count] : block.runs) {
      device_.vk.vkCmdCopyQueryPoolResults(
          handle, block.queries->pool, block.queries->first + first, count, page->buffer,
          page->offset + (first * stride), stride,
          VK_QUERY_RESULT_64_BIT | (waits ? VK_QUERY_RESULT_WAIT_BIT : 0));
    }
    reading->pages.push_back(std::move(page));
  }
  if (!device_.traits.is_llvmpipe) device_.resources.PublishPages(handle);
}

}  // namespace hookline::vulkan
