#include "unwind_rules.h"

#include <dwarf.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <span>

namespace hookline::stacks {
namespace {

// DWARF's numbers for the members of `Registers`.
#ifdef __aarch64__
constexpr uint64_t kPc = 32, kSp = 31, kFp = 29, kOther = 30;
#else
constexpr uint64_t kPc = 16, kSp = 7, kFp = 6, kOther = 3;
#endif

// Above these bits, AArch64 may sign a return address.
constexpr uint64_t kAddressMask = (uint64_t{1} << 48) - 1;

using Expression = UnwindRule::Expression;
using Number = std::optional<uint64_t>;

Number RegisterOf(const Registers& registers, uint64_t number, uint64_t offset) {
  const Number value = number == kPc      ? registers.pc
                       : number == kSp    ? registers.sp
                       : number == kFp    ? registers.fp
                       : number == kOther ? registers.other
                                          : std::nullopt;
  return value ? Number(*value + offset) : std::nullopt;
}

Number Load(StackCopy stack, uint64_t address) {
  uint64_t value = 0;
  const uint64_t at = address - stack.address;
  if (at >= stack.bytes.size() || stack.bytes.size() - at < sizeof value) return std::nullopt;
  std::memcpy(&value, &stack.bytes[at], sizeof value);
  return value;
}

Number Combine(uint8_t atom, uint64_t left, uint64_t right) {
  if (atom == DW_OP_plus) return left + right;
  if (atom == DW_OP_and) return left & right;
  if (atom == DW_OP_shl) return left << (right % 64);
  if (atom == DW_OP_ge) return left >= right ? 1 : 0;
  return std::nullopt;
}

// The operations that compilers, linkers and the C library use for call frames.
Number Evaluate(const Expression& expression, const Registers& registers, uint64_t frame_address,
                StackCopy stack) {
  std::array<uint64_t, 8> values{};
  size_t count = 0;
  const auto pop = [&] { return count > 0 ? values[--count] : 0; };
  for (const auto& [atom, first, second] : expression) {
    Number value;
    if (atom == DW_OP_call_frame_cfa) {
      value = frame_address;
    } else if (atom == DW_OP_bregx) {
      value = RegisterOf(registers, first, second);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      value = RegisterOf(registers, atom - DW_OP_breg0, first);
    } else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
      value = atom - DW_OP_lit0;
    } else if (atom == DW_OP_plus_uconst) {
      value = pop() + first;
    } else if (atom == DW_OP_deref) {
      value = Load(stack, pop());
    } else {
      const uint64_t right = pop();
      value = Combine(atom, pop(), right);
    }
    if (!value || count == values.size()) return std::nullopt;
    values[count++] = *value;
  }
  return pop();
}

Expression Copied(const Dwarf_Op* operations, size_t count) {
  Expression expression;
  for (const Dwarf_Op& each : std::span(operations, count)) {
    expression.push_back({each.atom, each.number, each.number2});
  }
  return expression;
}

// libdw gives where a register was saved; this computes its value. Nothing if it is undefined.
std::optional<Expression> ValueOf(Dwarf_Frame* frame, int number) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_frame_register(frame, number, room.data(), &operations, &count) != 0) return {};
  if (count == 0) return operations == nullptr ? std::optional(Expression()) : std::nullopt;
  Expression expression = Copied(operations, count);
  if (expression.back().atom == DW_OP_regx) {
    expression.back() = {DW_OP_bregx, expression.back().first, 0};
  } else if (expression.back().atom == DW_OP_stack_value) {
    expression.pop_back();
  } else {
    expression.push_back({DW_OP_deref, 0, 0});
  }
  return expression;
}

}  // namespace

const UnwindRule& UnwindRule::ByFramePointer() {
  static const UnwindRule rule = {.frame_address = {{DW_OP_bregx, kFp, 16}},
                                  .return_address = {{DW_OP_bregx, kFp, 8}, {DW_OP_deref, 0, 0}},
                                  .fp = {{DW_OP_bregx, kFp, 0}, {DW_OP_deref, 0, 0}}};
  return rule;
}

std::optional<Registers> UnwindRule::Caller(const Registers& callee, StackCopy stack) const {
  const Number sp = Evaluate(frame_address, callee, 0, stack);
  if (!sp || (*sp < callee.sp && !is_signal_frame)) return std::nullopt;
  // In an epilogue a register is restored already, and its slot is below the copy.
  const auto value = [&](const Expression& expression, Number kept) {
    const Number saved = expression.empty() ? kept : Evaluate(expression, callee, *sp, stack);
    return saved ? saved : kept;
  };
  const Number pc =
      return_address.empty() ? callee.other : Evaluate(return_address, callee, *sp, stack);
  if (!pc || (*pc == callee.pc && *sp == callee.sp)) return std::nullopt;
  return Registers{*pc & kAddressMask, *sp, value(fp, callee.fp), value(other, callee.other)};
}

UnwindRules::UnwindRules(const File& file)
    : file_(file),
      elf_(OpenElf(file)),
      eh_frame_(elf_ ? dwarf_getcfi_elf(elf_.get()) : nullptr, dwarf_cfi_end) {}

Dwarf_Frame* UnwindRules::FrameAt(uint64_t address) {
  static constexpr std::array<std::string_view, 1> kSections = {"frame"};
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(eh_frame_.get(), address, &frame) == 0) return frame;
  if (!debug_frame_) debug_frame_.emplace(file_, kSections);
  Dwarf_CFI* table = dwarf_getcfi(debug_frame_->dwarf());
  return dwarf_cfi_addrframe(table, address, &frame) == 0 ? frame : nullptr;
}

const UnwindRule& UnwindRules::At(uint64_t address) {
  const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> frame(FrameAt(address), std::free);
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame.get(), &operations, &count) != 0) return UnwindRule::ByFramePointer();
  UnwindRule rule = {.frame_address = Copied(operations, count),
                     .fp = ValueOf(frame.get(), kFp).value_or(Expression()),
                     .other = ValueOf(frame.get(), kOther).value_or(Expression())};
  const std::optional<Expression> return_address =
      ValueOf(frame.get(), dwarf_frame_info(frame.get(), nullptr, nullptr, &rule.is_signal_frame));
  rule.is_outermost = !return_address;
  rule.return_address = return_address.value_or(Expression());
  return *rules_.insert(std::move(rule)).first;
}

}  // namespace hookline::stacks
