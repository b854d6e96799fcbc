#include "guard.h"

#include <initializer_list>

#include "ir.h"

namespace hookline::plugin {
namespace {

class MachineCode {
 public:
  explicit MachineCode(llvm::Function& function) : function_(function) {}

  void Bytes(std::initializer_list<uint8_t> bytes) {
    Append(llvm::ConstantDataArray::get(function_.getContext(), llvm::ArrayRef(bytes)),
           bytes.size());
  }
  void Word(uint32_t word) {
    Append(llvm::ConstantInt::get(llvm::Type::getInt32Ty(function_.getContext()), word), 4);
  }
  // The distance to `target` from `origin` bytes after the start of this word.
  void Offset(llvm::Constant* target, int origin) {
    Append(RelativeOffset(target, &function_, size_ + origin), 4);
  }
  void Install() {
    function_.setPrologueData(llvm::ConstantStruct::getAnon(parts_, /*Packed=*/true));
  }

 private:
  void Append(llvm::Constant* part, size_t size) {
    parts_.push_back(part);
    size_ += static_cast<int>(size);
  }

  llvm::Function& function_;
  llvm::SmallVector<llvm::Constant*> parts_;
  int size_ = 0;
};

bool ModuleFlagIsSet(const llvm::Module& module, llvm::StringRef name) {
  const auto* value = llvm::mdconst::extract_or_null<llvm::ConstantInt>(module.getModuleFlag(name));
  return value != nullptr && !value->isZero();
}

// The thunks read this code back: see the distances in hookline/abi/layout.h.
void WriteX86Guard(MachineCode& code, llvm::Module& module, llvm::GlobalVariable& flag,
                   uint32_t stack_units) {
  if (ModuleFlagIsSet(module, "cf-protection-branch")) {
    code.Bytes({0xf3, 0x0f, 0x1e, 0xfa});  // endbr64
  }
  code.Bytes({0x4c, 0x8d, 0x1d, 13, 0, 0, 0});  // lea body(%rip), %r11
  code.Bytes({0xf6, 0x05});                     // testb $mask, flag(%rip)
  code.Offset(&flag, 5);
  code.Bytes({static_cast<uint8_t>((stack_units << 1) | 1)});
  code.Bytes({0x0f, 0x85});  // jnz thunk
  code.Offset(RuntimeFunction(
                  module, stack_units == 0 ? "__hookline_thunk" : "__hookline_thunk_with_stack"),
              4);
}

// Data cannot hold an `adrp` relocation, so the addresses come from literals.
void WriteArmGuard(MachineCode& code, llvm::Function& function, llvm::GlobalVariable& flag,
                   uint32_t stack_units) {
  llvm::Module& module = *function.getParent();
  if (ModuleFlagIsSet(module, "branch-target-enforcement") ||
      function.hasFnAttribute("branch-target-enforcement")) {
    code.Word(0xd503245f);  // bti c
  }
  code.Word(0x100000f0);  // adr x16, literals
  code.Word(0xb9800211);  // ldrsw x17, [x16]
  code.Word(0x38716a11);  // ldrb w17, [x16, x17]
  code.Word(0x340000f1);  // cbz w17, body
  code.Word(0xb9800611);  // ldrsw x17, [x16, #4]
  code.Word(0x8b110211);  // add x17, x16, x17
  code.Word(0xd61f0220);  // br x17
  code.Offset(&flag, 0);
  code.Offset(RuntimeFunction(module, "__hookline_thunk"), -4);
  code.Word(stack_units);
}

}  // namespace

void AddGuard(llvm::Function& function, llvm::GlobalVariable& flag, uint32_t stack_units,
              abi::Machine machine) {
  MachineCode code(function);
  if (machine == abi::Machine::kX86) {
    WriteX86Guard(code, *function.getParent(), flag, stack_units);
  } else {
    WriteArmGuard(code, function, flag, stack_units);
  }
  code.Install();
}

}  // namespace hookline::plugin
