#pragma once

#include <cstdint>
#include <set>

namespace hookline::vulkan {

// What `hookline record` was asked for.
struct Settings {
  static const Settings& Get();

  // Some programs rewrite thousands of sets a frame, so this is not for the timeline alone.
  [[nodiscard]] bool FollowsDescriptors() const;

  std::set<uint64_t> frames;
  bool times_draws = false;
  bool leaves_breadcrumbs = false;
  int64_t timeout_ns = 0;  // 0 for none.
};

}  // namespace hookline::vulkan
