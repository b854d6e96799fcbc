#include "passes.h"

#include "call_sites.h"
#include "calling_convention.h"
#include "descriptors.h"
#include "guard.h"
#include "inline_hooks.h"
#include "ir.h"

namespace hookline::plugin {
namespace {

// Marks a finished module, which a second copy of the flag or a link-time run must leave alone.
constexpr llvm::StringLiteral kDoneMark = "hookline.done";

bool IsDone(const llvm::Module& module) { return module.getNamedMetadata(kDoneMark) != nullptr; }

std::optional<abi::Machine> MachineOf(const llvm::Module& module) {
  const llvm::Triple triple = TripleOf(module);
  if (!triple.isOSLinux() || triple.isX32()) return std::nullopt;
  if (triple.getArch() == llvm::Triple::x86_64) return abi::Machine::kX86;
  if (triple.getArch() == llvm::Triple::aarch64) return abi::Machine::kArm;
  return std::nullopt;
}

bool IsForGpu(const llvm::Module& module) {
  const llvm::Triple triple = TripleOf(module);
  return triple.isNVPTX() || triple.isAMDGPU() || triple.isSPIRV();
}

}  // namespace

void Passes::AtStart(llvm::Module& module) {
  if (IsDone(module)) return;
  if (!MachineOf(module)) {
    if (!IsForGpu(module)) {
      module.getContext().emitError("hookline: only 64-bit x86 and Arm Linux are supported, not " +
                                    TripleOf(module).str());
    }
    module.getOrInsertNamedMetadata(kDoneMark);
    return;
  }
  policy_.ApplyUserChoices(module);
  inlined_copies_.RememberSymbols(module);
  skip_list_.RememberFunctions(module);
}

void Passes::BeforeInlining(llvm::Module& module) {
  if (!IsDone(module)) policy_.KeepSubstantialCycles(module);
}

void Passes::AfterSimplifying(llvm::Function& function) {
  if (IsDone(*function.getParent())) return;
  policy_.KeepIfSubstantial(function, inlined_zones_);
  if (!policy_.WantsGuard(function)) {
    inlined_copies_.Forget(function);
  }
}

void Passes::AtEnd(llvm::Module& module) {
  const std::optional<abi::Machine> machine = MachineOf(module);
  if (IsDone(module) || !machine) return;
  module.getOrInsertNamedMetadata(kDoneMark);

  for (llvm::Function& function : module) {
    inlined_copies_.Scan(function, inlined_zones_.MarkedIn(function));
  }
  skip_list_.Write(module, policy_, inlined_copies_);
  std::vector<uint64_t> hashes = inlined_copies_.SharedFunctionHashes();
  Descriptors descriptors(module, bss_is_off_);
  for (llvm::Function& function : module) {
    inlined_zones_.RemoveOwnMarks(function);
    if (function.hasAvailableExternallyLinkage() || !policy_.WantsGuard(function)) continue;
    llvm::GlobalVariable& flag =
        *descriptors.Add(function, inlined_copies_.Contains(function.getSubprogram()));
    if (function.isWeakForLinker() && Policy::IsKept(function)) {
      hashes.push_back(abi::HashIdentity(SymbolOf(function), "") + abi::kExpectsGuard);
    }
    if (const std::optional<uint32_t> stack_units = StackUnitsForThunk(function, *machine)) {
      AddGuard(function, flag, *stack_units, *machine);
    } else {
      AddInlineHooks(function, flag);
    }
    // Link-time optimisation would lose the guard by inlining, and break it by cloning.
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::NoDuplicate);
  }
  inlined_zones_.TurnMarksIntoHooks(module, descriptors, inlined_copies_);
  descriptors.Finish(hashes);
  ObserveLandingPads(module);
  ObserveLibraryCalls(module);
}

}  // namespace hookline::plugin
