#pragma once

// Vulkan's values as JSON. Long arrays and texts are cut, which "…" marks.

#include <span>
#include <string>

#include "call.h"
#include "objects.h"

namespace hookline::vulkan {

// `vouched` has the addresses of pointers that may dangle, and that the caller knows do not.
std::string DescribeStructure(const Objects& objects, const void* structure,
                              std::span<const void* const> vouched = {});

// After the call, since it includes what the driver wrote.
std::string DescribeArguments(const Objects& objects, const Call& call,
                              std::span<const void* const> vouched = {});

// These two are plain text.
std::string DescribeResult(const Call& call);
std::string DescribeStage(VkShaderStageFlagBits stage);

}  // namespace hookline::vulkan
