#include "settings.h"

#include <cstdlib>

#include "frame_capture.h"
#include "hookline/abi/gpu.h"

namespace hookline::vulkan {
namespace {

std::set<uint64_t> NumbersIn(const char* variable) {
  std::set<uint64_t> numbers;
  char* end = nullptr;
  for (const char* text = std::getenv(variable); text != nullptr && *text != '\0';) {
    numbers.insert(std::strtoull(text, &end, 10));
    text = *end == ',' ? end + 1 : nullptr;
  }
  return numbers;
}

uint64_t NumberIn(const char* variable) {
  const std::set numbers = NumbersIn(variable);
  return numbers.empty() ? 0 : *numbers.begin();
}

}  // namespace

// Like all the layer's globals it is never destroyed: the program may draw on while it exits.
const Settings& Settings::Get() {
  static const auto* settings =
      new Settings{.frames = NumbersIn(abi::kGpuFramesVariable),
                   .times_draws = NumberIn(abi::kGpuDrawsVariable) != 0,
                   .leaves_breadcrumbs = NumberIn(abi::kGpuBreadcrumbsVariable) != 0,
                   .timeout_ns = static_cast<int64_t>(NumberIn(abi::kGpuTimeoutVariable))};
  return *settings;
}

bool Settings::FollowsDescriptors() const {
  return times_draws || leaves_breadcrumbs || FrameCapture::Get().IsExpected();
}

}  // namespace hookline::vulkan
