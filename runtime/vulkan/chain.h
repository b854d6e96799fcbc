#pragma once

// `pNext` chains.

#include <list>
#include <vector>

#include "api_tables.h"

namespace hookline::vulkan {

// Null for a structure that is newer than our registry.
const Type* TypeOfStructure(VkStructureType tag);

template <typename Structure>
const Structure* FindInChain(const void* chain, VkStructureType tag) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != tag) link = link->pNext;
  return reinterpret_cast<const Structure*>(link);
}

// The program's chains may be read-only, so a change is made in a copy.
class ChainCopies {
 public:
  // Points `chain` at a copy of its links up to the one with `tag`, and returns that one. Null if
  // there is none, or one before it has an unknown size.
  void* MakeWritable(const void*& chain, VkStructureType tag);

 private:
  std::list<std::vector<uint64_t>> links_;
};

}  // namespace hookline::vulkan
