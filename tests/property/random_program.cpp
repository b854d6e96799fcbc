#include "random_program.h"

#include <fmt/core.h>

#include <array>

namespace hookline::testing {
namespace {

using Statement = RandomProgram::Statement;
using Function = RandomProgram::Function;

// A function calls only into the next layer, so tail calls never nest too deeply to be kept.
constexpr size_t kLayers = 8;
constexpr size_t kWidth = 4;
constexpr int kLaps = 40;
// Each waits for the recorder.
constexpr int kMostSwitches = 40;
constexpr uint32_t kCoinFactor = 1664525;

constexpr const char* kHead = R"(
  #define HELPER HOOKLINE_NEVER __attribute__((noinline))
  #define CATCH(call) {{ jmp_buf* volatile outer = target; try {{ call; }} catch (int) {{}} target = outer; }}
  #define SET_JUMP(call) {{ jmp_buf here, *volatile outer = target; target = &here; \
                            if (!setjmp(here)) call; target = outer; }}
  struct Large {{ long words[5]; }};
  jmp_buf* volatile target;
  unsigned coin = {}, switches = {};
  HELPER bool Toss(unsigned percent) {{ return ((coin = coin * {} + 1) >> 16) % 100 < percent; }}
  HELPER void Enable(const char* name) {{ if (switches) {{ --switches; HOOKLINE_ENABLE(name); }} }}
  HELPER void Disable(const char* name) {{ if (switches) {{ --switches; HOOKLINE_DISABLE(name); }} }}
  ZONE void Clean() {{ Work(); }}
  struct Guard {{ HOOKLINE_NEVER ~Guard() {{ Clean(); Work(); }} }};
)";

std::string CallOf(const std::vector<Function>& functions, size_t index) {
  constexpr std::array kArguments = {"", "Large{{1}}", "1, 2.0", ""};
  return fmt::format("F{}({})", index, kArguments[functions[index].kind]);
}

std::string SourceOf(const std::vector<Function>& functions, const Statement& statement) {
  constexpr std::array kForms = {"{0};",
                                 "CATCH({0})",
                                 "SET_JUMP({0})",
                                 "throw 1;",
                                 "longjmp(*target, 1);",
                                 "Enable(\"F{1}\");",
                                 "Disable(\"F{1}\");"};
  return fmt::format("  if (Toss({})) {}\n", statement.percent,
                     fmt::format(fmt::runtime(kForms[statement.kind]),
                                 CallOf(functions, statement.function), statement.function));
}

// Runs the program without any of the machinery under test.
class Model {
 public:
  enum class Way : uint8_t { kReturn, kThrow, kJump };

  Model(const std::vector<Function>& functions, uint32_t seed)
      : functions_(functions), is_on_(functions.size(), true), coin_(seed) {}

  Way Call(size_t index, std::string& siblings) {
    const Function& function = functions_[index];
    const bool is_zone = is_on_[index];
    std::string own_children;
    std::string& children = is_zone ? own_children : siblings;
    Way way = Way::kReturn;
    for (size_t i = 0; i < function.body.size() && way == Way::kReturn; ++i) {
      way = Run(function.body[i], children);
    }
    if (function.has_destructor && way != Way::kJump) children += " Clean";
    if (is_zone) siblings += fmt::format(" F{}", index);
    if (!own_children.empty()) siblings += "(" + own_children.substr(1) + ")";
    return way;
  }

 private:
  Way Run(const Statement& statement, std::string& zones) {
    coin_ = (coin_ * kCoinFactor) + 1;
    if ((coin_ >> 16) % 100 >= statement.percent) return Way::kReturn;
    if (statement.kind == Statement::kThrow) return Way::kThrow;
    if (statement.kind == Statement::kJump) return Way::kJump;
    if (statement.kind >= Statement::kEnable) {
      if (switches_-- > 0) is_on_[statement.function] = statement.kind == Statement::kEnable;
      return Way::kReturn;
    }
    const Way way = Call(statement.function, zones);
    const bool is_stopped = (statement.kind == Statement::kCatch && way == Way::kThrow) ||
                            (statement.kind == Statement::kSetJump && way == Way::kJump);
    return is_stopped ? Way::kReturn : way;
  }

  const std::vector<Function>& functions_;
  std::vector<bool> is_on_;
  uint32_t coin_;
  int switches_ = kMostSwitches;
};

}  // namespace

RandomProgram::RandomProgram(uint32_t seed) : seed_(seed), functions_(kLayers * kWidth) {
  std::mt19937 random(seed);
  size_t index = 0;
  for (Function& function : functions_) {
    const size_t next_layer = (index++ / kWidth) + 1;
    function.kind = static_cast<Function::Kind>(random() % 2 == 0 ? 0 : random() % 4);
    function.has_destructor = random() % 4 == 0;
    for (int i = 0; i < 3; ++i) {
      const auto rare = static_cast<Statement::Kind>(Statement::kThrow + (random() % 4));
      function.body.push_back(
          {rare, random() % functions_.size(), rare <= Statement::kJump ? 8U : 1U});
      if (next_layer == kLayers) continue;
      const auto call = static_cast<Statement::Kind>(random() % 3);
      function.body.push_back({call, (next_layer * kWidth) + (random() % kWidth), 70});
    }
  }
}

std::string RandomProgram::Source() const {
  constexpr std::array kOpenings = {"ZONE void F{0}() {{", "ZONE void F{0}(Large large) {{",
                                    "ZONE void F{0}(int first, ...) {{",
                                    "HELPER void F{0}() {{ HOOKLINE_ZONE(\"F{0}\");"};
  std::string source = fmt::format(kHead, seed_, kMostSwitches, kCoinFactor);
  for (size_t index = functions_.size(); index-- != 0;) {
    const Function& function = functions_[index];
    source += fmt::format(fmt::runtime(kOpenings[function.kind]), index);
    source += function.has_destructor ? " Guard guard;\n" : "\n";
    for (const Statement& statement : function.body) source += SourceOf(functions_, statement);
    // A variadic function's zone would end before its tail call.
    source += function.kind == Function::kVariadic ? "  Work();\n}\n" : "}\n";
  }
  return source + fmt::format(
                      "int main() {{ for (volatile int lap = 0; lap < {}; lap = lap + 1) "
                      "CATCH(SET_JUMP({})) }}",
                      kLaps, CallOf(functions_, 0));
}

std::string RandomProgram::PredictTree() const {
  Model model(functions_, seed_);
  std::string zones;
  for (int lap = 0; lap < kLaps; ++lap) model.Call(0, zones);
  return "main(" + zones.substr(1) + ")";
}

}  // namespace hookline::testing
