#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace hookline::vulkan {

// Lends things that are costly to make. It must outlive its loans.
template <typename Thing>
class Pool {
 public:
  using Loan = std::shared_ptr<const Thing>;

  // `make` gives some more, or none if it cannot.
  explicit Pool(std::function<std::vector<Thing>()> make) : make_(std::move(make)) {}

  // Null if the device is out of memory.
  Loan Borrow() {
    const std::lock_guard lock(mutex_);
    if (free_.empty()) {
      for (const Thing& thing : make_()) free_.push_back(&all_.emplace_back(thing));
    }
    if (free_.empty()) return nullptr;
    const Thing* thing = free_.back();
    free_.pop_back();
    return {thing, [this](const Thing* returned) {
              const std::lock_guard returning(mutex_);
              free_.push_back(returned);
            }};
  }

  [[nodiscard]] const std::list<Thing>& all() const { return all_; }

 private:
  std::function<std::vector<Thing>()> make_;
  std::mutex mutex_;
  std::list<Thing> all_;
  std::vector<const Thing*> free_;
};

}  // namespace hookline::vulkan
