#include "calling_convention.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace hookline::plugin {
namespace {

bool LooksAtItsCaller(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    switch (call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic) {
      case llvm::Intrinsic::frameaddress:
        return !llvm::cast<llvm::Constant>(call->getArgOperand(0))->isNullValue();
      case llvm::Intrinsic::returnaddress:
      case llvm::Intrinsic::addressofreturnaddress:
      case llvm::Intrinsic::eh_dwarf_cfa:
      case llvm::Intrinsic::eh_return_i64:
        return true;
      default:
        return false;
    }
  });
}

bool HasOrdinaryEntry(const llvm::Function& function) {
  const llvm::CallingConv::ID convention = function.getCallingConv();
  const auto code_model = function.getParent()->getCodeModel();
  // With control-flow integrity (`!type`), the function's address is that of a jump table. The
  // other exclusions use the thunks' scratch registers, or the space just before the function.
  return (convention == llvm::CallingConv::C || convention == llvm::CallingConv::Fast) &&
         !function.isVarArg() && !function.hasPrologueData() && !function.hasPrefixData() &&
         !function.hasFnAttribute("patchable-function-prefix") &&
         !function.hasMetadata(llvm::LLVMContext::MD_kcfi_type) &&
         !function.hasMetadata(llvm::LLVMContext::MD_type) &&
         !function.hasFnAttribute("no_caller_saved_registers") &&
         !function.hasFnAttribute("split-stack") && code_model != llvm::CodeModel::Large &&
         !function.getReturnType()->isScalableTy();
}

// Follows the arguments into registers and onto the stack. Where the rules are subtle it assumes
// more registers and more stack than they take.
class ArgumentPlacer {
 public:
  ArgumentPlacer(const llvm::Function& function, abi::Machine machine)
      : layout_(function.getParent()->getDataLayout()),
        free_{.integer = machine == abi::Machine::kX86 ? 6U : 8U, .vector = 8} {
    // A result too large for registers is returned through a hidden pointer.
    llvm::Type* result = function.getReturnType();
    if (result->isSized() && SizeOf(result) > 16) --free_.integer;
  }

  // False if the argument is of a kind that thunks do not pass on.
  bool Place(const llvm::Argument& argument) {
    using llvm::Attribute;
    for (const auto kind : {Attribute::Nest, Attribute::SwiftSelf, Attribute::SwiftError,
                            Attribute::SwiftAsync, Attribute::InAlloca, Attribute::Preallocated}) {
      if (argument.hasAttribute(kind)) return false;
    }
    llvm::Type* type = argument.getType();
    if (type->isScalableTy()) return false;
    if (argument.hasByValAttr()) {
      return PlaceOnStack(argument.getParamByValType(), argument.getParamAlign().valueOrOne());
    }
    if (type->isX86_FP80Ty()) return PlaceOnStack(type, llvm::Align(16));

    const Registers needed = RegistersFor(type);
    const bool fits = needed.integer <= free_.integer && needed.vector <= free_.vector;
    free_.integer -= std::min(free_.integer, needed.integer);
    free_.vector -= std::min(free_.vector, needed.vector);
    if (fits) return true;
    // Split into pieces, it can take a slot for each.
    stack_bytes_ += uint64_t{8} * (needed.integer + needed.vector - 1);
    return PlaceOnStack(type, layout_.getABITypeAlign(type));
  }

  [[nodiscard]] uint64_t stack_bytes() const { return stack_bytes_; }

 private:
  struct Registers {
    uint64_t integer = 0;
    uint64_t vector = 0;
  };

  uint64_t SizeOf(llvm::Type* type) const { return layout_.getTypeAllocSize(type).getFixedValue(); }

  Registers RegistersFor(llvm::Type* type) const {
    const uint64_t size = SizeOf(type);
    if (type->isIntOrPtrTy()) return {.integer = size <= 8 ? 1 : (size / 8) + 1};
    if (type->isFloatingPointTy()) return {.vector = 1};
    if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
      const uint64_t count = vector->getNumElements();
      const bool stays_whole = count > 1 && llvm::isPowerOf2_64(count) &&
                               layout_.getTypeSizeInBits(vector->getElementType()) >= 8;
      if (stays_whole) return {.vector = llvm::divideCeil(size, 16)};
      return {.integer = count, .vector = count};
    }
    Registers sum;
    const uint64_t repeats = type->isArrayTy() ? type->getArrayNumElements() : 1;
    for (llvm::Type* member : type->subtypes()) {
      const Registers each = RegistersFor(member);
      sum.integer += each.integer * repeats;
      sum.vector += each.vector * repeats;
    }
    return sum;
  }

  bool PlaceOnStack(llvm::Type* type, llvm::Align alignment) {
    stack_bytes_ = llvm::alignTo(stack_bytes_, alignment) + llvm::alignTo(SizeOf(type), 8);
    return alignment.value() <= abi::kStackUnitBytes;
  }

  const llvm::DataLayout& layout_;
  Registers free_;
  uint64_t stack_bytes_ = 0;
};

}  // namespace

std::optional<uint32_t> StackUnitsForThunk(const llvm::Function& function, abi::Machine machine) {
  if (!HasOrdinaryEntry(function) || LooksAtItsCaller(function)) return std::nullopt;
  ArgumentPlacer placer(function, machine);
  for (const llvm::Argument& argument : function.args()) {
    if (!placer.Place(argument)) return std::nullopt;
  }
  const uint64_t units = llvm::divideCeil(placer.stack_bytes(), abi::kStackUnitBytes);
  if (units > abi::kMaxStackUnits) return std::nullopt;
  return units;
}

}  // namespace hookline::plugin
