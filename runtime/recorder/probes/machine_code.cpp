#include "probes/machine_code.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include "hookline/stacks/disassembler.h"
#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kPrefixBytes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";

bool IsNumber(const std::string& text) { return !text.empty() && std::isdigit(text[0]) != 0; }

int64_t NumberOf(const std::string& text) {
  return static_cast<int64_t>(std::strtoull(text.c_str(), nullptr, 0));
}

Flow FlowOf(std::string_view verb, bool is_direct) {
  if (verb == "ret") return Flow::kReturn;
  if (verb == "call") return Flow::kCall;
  if (verb == "jmp") return is_direct ? Flow::kJump : Flow::kComputedJump;
  if (verb.starts_with('j') || verb.starts_with("loop") || verb == "xbegin") return Flow::kBranch;
  return verb == "ud2" || verb == "hlt" ? Flow::kStop : Flow::kOnward;
}

// The kernel refuses some prefixes and traps, and is silent about it if the file is mapped later.
// It mistakes some vector instructions for jumps, and turns a five-byte no-op into a call.
bool KernelCanStep(std::string_view prefixes, std::string_view rest, std::string_view verb) {
  return prefixes.find_first_of("\x26\x2e\x36\x3e\xf0") == std::string_view::npos &&
         "\xc4\xc5\x62\x8f"sv.find(rest.front()) == std::string_view::npos &&
         rest != "\x0f\x1f\x44\0\0"sv && !verb.starts_with("int") && !verb.starts_with("sys") &&
         verb != "hlt" && verb != "ud2" && verb != "xbegin";
}

MachineStep StepOf(const stacks::DecodedInstruction& decoded, std::string_view bytes) {
  const std::string_view verb =
      std::string_view(decoded.mnemonic).substr(decoded.mnemonic.rfind(' ') + 1);
  const std::string_view prefixes =
      bytes.substr(0, std::min(bytes.find_first_not_of(kPrefixBytes), bytes.size() - 1));
  const std::string_view rest = bytes.substr(prefixes.size());
  const bool is_direct = IsNumber(decoded.operands);
  MachineStep step = {.address = decoded.address,
                      .next = decoded.address + bytes.size(),
                      .flow = FlowOf(verb, is_direct),
                      .operands = decoded.operands,
                      .is_switch = prefixes.find('\x3e') != std::string_view::npos,
                      .can_be_probed = KernelCanStep(prefixes, rest, verb)};
  step.is_emulated = verb == "nop" || (verb == "push" && step.operands.starts_with('r')) ||
                     (is_direct && step.flow != Flow::kOnward && step.flow != Flow::kReturn);
  if (is_direct && step.is_emulated) step.target = NumberOf(decoded.operands);
  if (step.flow == Flow::kBranch && (rest[0] == '\x0f' || (rest[0] & 0xf0) == 0x70)) {
    step.condition = rest[rest[0] == '\x0f' ? 1 : 0] & 0xf;
  }
  return step;
}

int8_t PlaceOfRegister(std::string_view name) {
  static constexpr std::array kSaved = {"r15", "r14", "r13", "r12", "rbp", "rbx", "r11",
                                        "r10", "r9",  "r8",  "rax", "rcx", "rdx", "rsi",
                                        "rdi", "",    "",    "",    "",    "rsp"};
  const auto* found = std::ranges::find(kSaved, name);
  return static_cast<int8_t>(found != kSaved.end() ? found - kSaved.begin() : -1);
}

}  // namespace

uint64_t AddressNamedBy(const MachineStep& step) {
  const size_t at = step.operands.find("[rip ");
  if (at == std::string::npos) return 0;
  const int64_t distance = NumberOf(step.operands.substr(at + "[rip + "sv.size()));
  return step.next + (step.operands[at + "[rip "sv.size()] == '-' ? -distance : distance);
}

MachineSteps DecodeRange(const stacks::CodeFile& code, CodeRange range) {
  constexpr uint64_t kMostBytes = 1 << 20;
  const uint64_t size = range.end - range.begin;
  if (size > kMostBytes) Fail("it has more than {} bytes of code", kMostBytes);
  const std::string bytes = code.CodeAt(range.begin, size);
  if (bytes.size() != size) Fail("its code is not in the file");
  const std::vector<stacks::DecodedInstruction> decoded = stacks::Disassemble(bytes, range.begin);
  MachineSteps steps;
  for (size_t i = 0; i < decoded.size(); ++i) {
    const uint64_t address = decoded[i].address;
    const uint64_t next = i + 1 < decoded.size() ? decoded[i + 1].address : range.end;
    if (decoded[i].mnemonic == ".byte") {
      Fail("it has data, or an unknown instruction, at {:#x}", address);
    }
    const MachineStep& step = steps[address] =
        StepOf(decoded[i], std::string_view(bytes).substr(address - range.begin, next - address));
    // `lea` may take the address of a label.
    if (decoded[i].mnemonic != "lea" && range.Holds(AddressNamedBy(step))) {
      Fail("it has data in its code, at {:#x}", AddressNamedBy(step));
    }
  }
  return steps;
}

// `rax`, or `qword ptr [rbx + rax*8 - 0x10]`.
std::optional<computed_jump> ParseComputedJump(const MachineStep& step) {
  const size_t bracket = step.operands.find('[');
  if (step.operands.find(':') != std::string::npos) return std::nullopt;
  computed_jump jump = {.base = -1, .index = -1, .reads_memory = bracket != std::string::npos};
  std::istringstream words(
      step.operands.substr(bracket + 1, step.operands.find(']') - bracket - 1));
  int sign = 1;
  for (std::string word; words >> word;) {
    const size_t star = word.find('*');
    if (word == "+" || word == "-") {
      sign = word == "+" ? 1 : -1;
    } else if (IsNumber(word)) {
      jump.displacement = sign * NumberOf(word);
    } else if (star == std::string::npos && jump.base < 0) {
      jump.base = PlaceOfRegister(word);
    } else {
      jump.index = PlaceOfRegister(word.substr(0, star));
      jump.scale = star == std::string::npos ? 1 : NumberOf(word.substr(star + 1));
    }
  }
  return jump.base >= 0 || jump.index >= 0 ? std::optional(jump) : std::nullopt;
}

bool IsTaken(uint8_t condition, uint64_t flags) {
  const auto bit = [&](int place) { return ((flags >> place) & 1) != 0; };
  const bool carry = bit(0), parity = bit(2), zero = bit(6), sign = bit(7), overflow = bit(11);
  const std::array holds = {overflow,
                            carry,
                            zero,
                            carry || zero,
                            sign,
                            parity,
                            sign != overflow,
                            zero || sign != overflow};
  return holds.at(condition / 2) != (condition % 2 != 0);
}

}  // namespace hookline::recorder
