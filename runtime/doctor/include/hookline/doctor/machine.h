#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hookline::doctor {

enum class Health : uint8_t {
  kWorks,
  kLimited,  // Hookline can do without it.
  kBroken,   // Nothing can be built or recorded until it is mended.
};

struct Finding {
  std::string check;
  Health health = Health::kWorks;
  std::string detail;
  std::string remedy;
};

// Tries each thing that Hookline asks of a machine. It touches no other process.
std::vector<Finding> ExamineMachine();

}  // namespace hookline::doctor
