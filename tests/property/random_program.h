#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace hookline::testing {

// A C++ program whose functions call, throw, jump and switch each other's zones on and off, by the
// toss of a seeded coin.
class RandomProgram {
 public:
  struct Statement {
    enum Kind : uint8_t { kCall, kCatch, kSetJump, kThrow, kJump, kEnable, kDisable };
    Kind kind;
    size_t function;   // To call, under `kCatch` and `kSetJump` too, or to switch.
    uint32_t percent;  // How likely it is to run.
  };
  struct Function {
    // Each has hooks of a different kind.
    enum Kind : uint8_t { kPlain, kStackArguments, kVariadic, kManual };
    Kind kind;
    bool has_destructor;
    std::vector<Statement> body;
  };

  explicit RandomProgram(uint32_t seed);

  [[nodiscard]] std::string Source() const;
  // What running it with everything on at first must give, as `ProgramTest::Tree` writes it.
  [[nodiscard]] std::string PredictTree() const;

 private:
  uint32_t seed_;
  std::vector<Function> functions_;
};

}  // namespace hookline::testing
