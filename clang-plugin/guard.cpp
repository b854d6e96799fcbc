#include "guard.h"

#include <algorithm>
#include <initializer_list>

#include "ir.h"

namespace hookline::plugin {
namespace {

// Bytes for one side of a function's symbol. Positions count from the symbol.
class MachineCode {
 public:
  MachineCode(llvm::Function& function, int start) : function_(function), position_(start) {}

  void Bytes(std::initializer_list<uint8_t> bytes) {
    Append(llvm::ConstantDataArray::get(context(), llvm::ArrayRef(bytes)), bytes.size());
  }
  void Word(uint32_t word) {
    Append(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context()), word), 4);
  }
  // The distance to `target` from the position `origin`.
  void Offset(llvm::Constant* target, int origin) {
    Append(RelativeOffset(target, &function_, origin), 4);
  }
  void PadTo(int position, uint8_t filler) {
    while (position_ < position) Bytes({filler});
  }

  [[nodiscard]] int position() const { return position_; }
  [[nodiscard]] llvm::Constant* AsConstant() const {
    return llvm::ConstantStruct::getAnon(parts_, /*Packed=*/true);
  }

 private:
  [[nodiscard]] llvm::LLVMContext& context() const { return function_.getContext(); }
  void Append(llvm::Constant* part, size_t size) {
    parts_.push_back(part);
    position_ += static_cast<int>(size);
  }

  llvm::Function& function_;
  llvm::SmallVector<llvm::Constant*> parts_;
  int position_;
};

bool ModuleFlagIsSet(const llvm::Module& module, llvm::StringRef name) {
  const auto* value = llvm::mdconst::extract_or_null<llvm::ConstantInt>(module.getModuleFlag(name));
  return value != nullptr && !value->isZero();
}

// The test, at the function's symbol, and the stub that it branches back to, just before that.
// Keeping the stub out of the way makes the test half as long, which a call-heavy program feels.
class GuardWriter {
 public:
  GuardWriter(llvm::Function& function, int stub_bytes)
      : function_(function),
        // `-fsanitize=function` puts a signature between the prefix data and the symbol.
        prefix_end_(function.hasMetadata(llvm::LLVMContext::MD_func_sanitize) ? -8 : 0),
        stub_start_(prefix_end_ - stub_bytes),
        test_(function, 0),
        stub_(function, prefix_end_ - static_cast<int>(llvm::alignTo(stub_bytes, Alignment()))) {}

  // The thunks read this code back: see the distances in hookline/abi/layout.h.
  void WriteX86(llvm::GlobalVariable& flag, uint32_t stack_units) {
    if (ModuleFlagIsSet(module(), "cf-protection-branch")) test_.Bytes({0xf3, 0x0f, 0x1e, 0xfa});
    const int body = test_.position() + 9;
    test_.Bytes({0xf6, 0x05});  // testb $mask, flag(%rip)
    test_.Offset(&flag, body - 2);
    test_.Bytes({static_cast<uint8_t>((stack_units << 1) | 1)});
    test_.Bytes({0x75, static_cast<uint8_t>(stub_start_ - body)});  // jnz stub

    stub_.PadTo(stub_start_, 0xcc);
    stub_.Bytes({0x4c, 0x8d, 0x1d});  // lea body(%rip), %r11
    stub_.Word(body - (stub_start_ + 7));
    stub_.Bytes({0xe9});  // jmp thunk
    stub_.Offset(Thunk(stack_units == 0 ? "__hookline_thunk" : "__hookline_thunk_with_stack"),
                 prefix_end_);
  }

  // Data cannot hold an `adrp` relocation, so the addresses come from literals.
  void WriteArm(llvm::GlobalVariable& flag, uint32_t stack_units) {
    const auto words_back_to = [this](int target) {
      return (static_cast<uint32_t>((target - test_.position()) / 4) & 0x7ffff) << 5;
    };
    if (ModuleFlagIsSet(module(), "branch-target-enforcement") ||
        function_.hasFnAttribute("branch-target-enforcement")) {
      test_.Word(0xd503245f);  // bti c
    }
    const int literals = stub_start_;
    test_.Word(0x10000010 | words_back_to(literals));       // adr x16, literals
    test_.Word(0xb9800211);                                 // ldrsw x17, [x16]
    test_.Word(0x38716a11);                                 // ldrb w17, [x16, x17]
    test_.Word(0x35000011 | words_back_to(literals + 16));  // cbnz w17, stub

    stub_.PadTo(stub_start_, 0);
    stub_.Offset(&flag, literals);
    stub_.Offset(Thunk("__hookline_thunk"), literals);
    stub_.Word(stack_units);
    stub_.Word(test_.position() - literals);
    stub_.Word(0xb9800611);  // ldrsw x17, [x16, #4]
    stub_.Word(0x8b110211);  // add x17, x16, x17
    stub_.Word(0xd61f0220);  // br x17
  }

  void Install() {
    function_.setPrefixData(stub_.AsConstant());
    function_.setPrologueData(test_.AsConstant());
  }

 private:
  // It is the prefix that gets aligned, so its size must keep the function aligned too.
  [[nodiscard]] llvm::Align Alignment() const {
    return std::max(llvm::Align(16), function_.getAlign().valueOrOne());
  }
  [[nodiscard]] llvm::Module& module() const { return *function_.getParent(); }
  [[nodiscard]] llvm::Function* Thunk(llvm::StringRef name) const {
    return RuntimeFunction(module(), name);
  }

  llvm::Function& function_;
  int prefix_end_;
  int stub_start_;
  MachineCode test_;
  MachineCode stub_;
};

}  // namespace

void AddGuard(llvm::Function& function, llvm::GlobalVariable& flag, uint32_t stack_units,
              abi::Machine machine) {
  const bool is_x86 = machine == abi::Machine::kX86;
  GuardWriter writer(function, /*stub_bytes=*/is_x86 ? 12 : 28);
  if (is_x86) {
    writer.WriteX86(flag, stack_units);
  } else {
    writer.WriteArm(flag, stack_units);
  }
  writer.Install();
}

}  // namespace hookline::plugin
