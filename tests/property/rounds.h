#pragma once

#include <cstdlib>
#include <string>

namespace hookline::testing {

// How often to repeat a random test: `quick` times, unless HOOKLINE_TEST_ROUNDS says otherwise.
inline int Rounds(int quick) {
  const char* rounds = std::getenv("HOOKLINE_TEST_ROUNDS");
  return rounds != nullptr ? std::stoi(rounds) : quick;
}

}  // namespace hookline::testing
