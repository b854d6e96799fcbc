#include "call_frames.h"

#include <dwarf.h>

#include <array>
#include <cstddef>

// The unwinder's own search, which takes no lock.
struct EhBases {
  void* text;
  void* data;
  uintptr_t function;
};
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const uint8_t* _Unwind_Find_FDE(uintptr_t address, EhBases* bases);

namespace hookline::heap {
namespace {

// DWARF's numbers.
#ifdef __aarch64__
constexpr uint64_t kStackRegister = 31, kFrameRegister = 29;
constexpr int64_t kDeepestReturn = INT64_MIN;
#else
constexpr uint64_t kStackRegister = 7, kFrameRegister = 6;
constexpr int64_t kDeepestReturn = -8;  // The walk looks nowhere else.
#endif

struct Bytes {
  const uint8_t* at;

  uint64_t Fixed(size_t count) {
    uint64_t number = 0;
    for (size_t i = 0; i < count; ++i) number |= uint64_t{*at++} << (8 * i);
    return number;
  }
  int64_t Leb(bool is_signed = false) {
    uint64_t number = 0;
    unsigned shift = 0;
    for (bool more = true; more; shift += 7) {
      more = *at >= 0x80;
      number |= uint64_t{*at++ & 0x7fU} << (shift % 64);
    }
    if (is_signed && shift < 64 && (at[-1] & 0x40) != 0) number |= UINT64_MAX << shift;
    return static_cast<int64_t>(number);
  }
  void SkipBlock() {
    const int64_t size = Leb();
    at += size;
  }
  void SkipPointer(uint8_t encoding) {
    const int form = encoding & 7;
    if (form == DW_EH_PE_uleb128) Leb();
    if (form != DW_EH_PE_uleb128) at += form == DW_EH_PE_absptr ? 8 : 1 << (form - 1);
  }
};

// A register is saved at a negative offset from the frame address, or is one of these.
constexpr int64_t kUnmoved = 0, kUndefined = 1, kComputed = 2;

struct Row {
  uint64_t base_register = 0;
  int64_t base_offset = 0;
  int64_t return_address = kUnmoved;
  int64_t frame_pointer = kUnmoved;
};

// Runs a function's instructions up to one address, following only the registers of `Row`.
class Interpreter {
 public:
  Interpreter(Bytes& header, int64_t code_bytes)
      : code_unit_(header.Leb()),
        data_unit_(header.Leb(/*is_signed=*/true)),
        return_register_(header.Leb()),
        bytes_left_(code_bytes) {}

  // False at an instruction that is beyond it.
  bool Run(Bytes code, const uint8_t* end) {
    while (code.at < end && bytes_left_ >= 0) {
      if (!Step(*code.at++, code)) return false;
    }
    initial_ = row_;
    return true;
  }
  [[nodiscard]] const Row& row() const { return row_; }

 private:
  int64_t& PlaceOf(uint64_t number, Row& row) {
    if (number == return_register_) return row.return_address;
    return number == kFrameRegister ? row.frame_pointer : ignored_;
  }
  void Advance(uint64_t units) { bytes_left_ -= static_cast<int64_t>(units) * code_unit_; }
  void Save(uint64_t number, Bytes& code, bool is_signed) {
    const int64_t offset = code.Leb(is_signed) * data_unit_;
    PlaceOf(number, row_) = offset < 0 ? offset : kComputed;
  }
  void Restore(uint64_t number) { PlaceOf(number, row_) = PlaceOf(number, initial_); }

  bool Step(uint8_t operation, Bytes& code) {
    const uint8_t operand = operation & 0x3f;
    // clang-format off
    switch (operation >= DW_CFA_advance_loc ? operation - operand : operation) {
      case DW_CFA_advance_loc: Advance(operand); break;
      case DW_CFA_advance_loc1: Advance(code.Fixed(1)); break;
      case DW_CFA_advance_loc2: Advance(code.Fixed(2)); break;
      case DW_CFA_advance_loc4: Advance(code.Fixed(4)); break;
      case DW_CFA_offset: Save(operand, code, false); break;
      case DW_CFA_offset_extended: Save(code.Leb(), code, false); break;
      case DW_CFA_offset_extended_sf: Save(code.Leb(), code, true); break;
      case DW_CFA_restore: Restore(operand); break;
      case DW_CFA_restore_extended: Restore(code.Leb()); break;
      case DW_CFA_undefined: PlaceOf(code.Leb(), row_) = kUndefined; break;
      case DW_CFA_same_value: PlaceOf(code.Leb(), row_) = kUnmoved; break;
      case DW_CFA_register: PlaceOf(code.Leb(), row_) = kComputed; code.Leb(); break;
      case DW_CFA_expression: PlaceOf(code.Leb(), row_) = kComputed; code.SkipBlock(); break;
      case DW_CFA_def_cfa: row_.base_register = code.Leb(); [[fallthrough]];
      case DW_CFA_def_cfa_offset: row_.base_offset = code.Leb(); break;
      case DW_CFA_def_cfa_register: row_.base_register = code.Leb(); break;
      case DW_CFA_GNU_args_size: code.Leb(); break;
      case DW_CFA_AARCH64_negate_ra_state:
      case DW_CFA_nop: break;
      // clang-format on
      case DW_CFA_remember_state:
        if (depth_ == remembered_.size()) return false;
        remembered_[depth_++] = row_;
        break;
      case DW_CFA_restore_state:
        if (depth_ == 0) return false;
        row_ = remembered_[--depth_];
        break;
      default:
        return false;
    }
    return true;
  }

  int64_t code_unit_;
  int64_t data_unit_;
  uint64_t return_register_;
  int64_t bytes_left_;
  Row row_;
  Row initial_;
  std::array<Row, 2> remembered_;
  size_t depth_ = 0;
  int64_t ignored_ = 0;
};

FrameRule Packed(const Row& row) {
  if (row.return_address == kUndefined) return {.base = FrameRule::kOutermost};
  const FrameRule rule = {.base = row.base_register == kStackRegister ? FrameRule::kStackPointer
                                                                      : FrameRule::kFramePointer,
                          .frame_above_base = static_cast<uint32_t>(row.base_offset / 8),
                          .return_below_frame = static_cast<uint32_t>(row.return_address / -8),
                          .pointer_below_frame = static_cast<uint32_t>(row.frame_pointer / -8)};
  const bool fits = (row.base_register == kStackRegister || row.base_register == kFrameRegister) &&
                    row.return_address < 0 && row.return_address >= kDeepestReturn &&
                    int64_t{rule.frame_above_base} * 8 == row.base_offset &&
                    int64_t{rule.return_below_frame} * -8 == row.return_address &&
                    int64_t{rule.pointer_below_frame} * -8 == row.frame_pointer;
  return fits ? rule : FrameRule{.base = FrameRule::kComplex};
}

}  // namespace

FrameRule ReadFrameRule(uintptr_t return_address) {
  constexpr FrameRule kComplex = {.base = FrameRule::kComplex};
  const uintptr_t call = return_address - 1;
  EhBases bases{};
  Bytes own = {_Unwind_Find_FDE(call, &bases)};
  if (own.at == nullptr) return {.base = FrameRule::kOutermost};
  const uint64_t own_size = own.Fixed(4);
  const uint8_t* const own_begin = own.at;
  Bytes common = {own_begin - own.Fixed(4)};
  const uint64_t common_size = common.Fixed(4);
  const uint8_t* const common_end = common.at + common_size;
  common.at += 4;  // Its id.
  if (common.Fixed(1) > 3 || *common.at != 'z') return kComplex;
  const uint8_t* letter = common.at + 1;
  while (*common.at++ != '\0') {
  }
  Interpreter interpreter(common, static_cast<int64_t>(call - bases.function));

  Bytes extras = common;
  extras.Leb();
  common.SkipBlock();
  uint8_t pointer_encoding = DW_EH_PE_absptr;
  for (; *letter != '\0'; ++letter) {
    if (*letter == 'S') return kComplex;
    if (*letter == 'R') pointer_encoding = extras.Fixed(1);
    if (*letter == 'P') extras.SkipPointer(extras.Fixed(1));
    if (*letter == 'L') extras.Fixed(1);
  }
  own.SkipPointer(pointer_encoding);  // The function's start and its size.
  own.SkipPointer(pointer_encoding);
  own.SkipBlock();
  if (!interpreter.Run(common, common_end) || !interpreter.Run(own, own_begin + own_size)) {
    return kComplex;
  }
  return Packed(interpreter.row());
}

}  // namespace hookline::heap
