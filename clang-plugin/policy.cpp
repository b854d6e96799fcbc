#include "policy.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

#include "attributes.h"
#include "hookline/names/qualified_name.h"
#include "shape.h"
#include "source.h"

namespace hookline::plugin {
namespace {

// Clang's own helper, and what the hooks call in libc, in case the program replaces it.
constexpr std::array<llvm::StringLiteral, 4> kNeverGuarded = {
    "__clang_call_terminate", "clock_gettime", "mtx_trylock", "pthread_mutex_trylock"};

// Straight-line code of this size takes less time than one clock read.
constexpr unsigned kSmallInstructions = 64;

// A coroutine is judged once it has been split into ordinary functions.
bool CanHaveGuard(const llvm::Function& function) {
  return !function.isDeclaration() && !function.isPresplitCoroutine() &&
         !Policy::WhyForbidden(function);
}

bool MayBeKept(const llvm::Function& function) {
  return CanHaveGuard(function) && !function.hasFnAttribute(kKept) &&
         !function.hasFnAttribute(llvm::Attribute::AlwaysInline) &&
         OriginOf(function) != Origin::kSystemHeader;
}

bool DoesRealWork(const Shape& shape) {
  return shape.has_loop || shape.instructions >= 4 * kSmallInstructions;
}

// As `update() { physics(); render(); }` is. With several callers, or offered for inlining by its
// author, such a function is more likely a helper.
bool IsAPhase(const llvm::Function& function, const Shape& shape) {
  if (function.hasNUsesOrMore(2)) return false;
  if (OriginOf(function) != Origin::kMainFile ||
      function.hasFnAttribute(llvm::Attribute::InlineHint)) {
    return shape.calls_kept_function && shape.calls >= 2;
  }
  return shape.calls >= 2 || shape.calls_kept_function ||
         (shape.calls == 1 && shape.instructions >= kSmallInstructions);
}

// Each copy carries its own hooks. So marks are for a function that will exist only once, or twice
// if it is short enough for a call to slow it.
bool IsWorthMarking(const llvm::Function& function, const Shape& shape) {
  const unsigned copies = function.getNumUses() + (function.isDiscardableIfUnused() ? 0 : 1);
  return copies == 1 || (copies == 2 && shape.instructions < kSmallInstructions);
}

// An operand that must be a constant, or a call that is an error unless it is optimised away.
bool NeedsItsCallersConstants(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return false;
  const auto* code = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
  if (code == nullptr) return call->hasFnAttr("dontcall-error");
  const auto is_immediate = [](const llvm::InlineAsm::ConstraintInfo& operand) {
    return llvm::all_of(operand.Codes, [](llvm::StringRef letter) {
      return letter.size() == 1 && llvm::StringRef("insIJKLMNOPeZ").contains(letter);
    });
  };
  return llvm::any_of(code->ParseConstraints(), is_immediate) &&
         !llvm::all_of(call->args(),
                       [](const llvm::Use& use) { return llvm::isa<llvm::Constant>(use.get()); });
}

// Some programs build only because a function is inlined: C99's `inline` may have no other
// definition.
bool MustStayInlinable(const llvm::Function& function) {
  return function.hasFnAttribute(llvm::Attribute::AlwaysInline) ||
         function.hasAvailableExternallyLinkage() ||
         llvm::any_of(llvm::instructions(function), NeedsItsCallersConstants);
}

void KeepOutOfLine(llvm::Function& function) {
  if (MustStayInlinable(function)) return;
  for (llvm::User* user : function.users()) {
    // Such as a `flatten` caller puts there.
    auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    if (call != nullptr && call->getCalledOperand() == &function) {
      call->removeFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
  function.addFnAttr(llvm::Attribute::NoInline);
  function.addFnAttr(kKept);
}

}  // namespace

Policy::Policy(Filter filter, bool guard_small_leaves)
    : filter_(std::move(filter)), guard_small_leaves_(guard_small_leaves) {}

void Policy::ApplyUserChoices(llvm::Module& module) const {
  TurnAnnotationsIntoAttributes(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(kNever)) continue;
    if (!filter_.empty() && !function.hasFnAttribute(kAlways)) {
      const Verdict verdict = filter_.Judge(QualifiedName(SymbolOf(function)),
                                            SourceOf(function).file, GroupsOf(function));
      if (verdict != Verdict::kAuto) {
        function.addFnAttr(verdict == Verdict::kInclude ? kAlways : kExcluded);
      }
    }
    if (function.hasFnAttribute(kAlways)) KeepOutOfLine(function);
  }
}

void Policy::KeepIfSubstantial(llvm::Function& function, InlinedZones& zones) const {
  if (!MayBeKept(function)) return;
  const Shape shape = ShapeOf(function);
  if (!function.hasFnAttribute(kAlways) && !DoesRealWork(shape) && !IsAPhase(function, shape))
    return;
  // A member of a cycle could be inlined into itself.
  const bool mark = !function.hasFnAttribute(kInCycle) &&
                    (MustStayInlinable(function) || IsWorthMarking(function, shape));
  if (!mark || !zones.TryMark(function)) KeepOutOfLine(function);
  function.addFnAttr(kKept);
}

void Policy::KeepSubstantialCycles(llvm::Module& module) const {
  llvm::CallGraph graph(module);
  for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
    if (group->size() < 2) continue;
    for (const llvm::CallGraphNode* node : *group) {
      llvm::Function* function = node->getFunction();
      if (function == nullptr) continue;
      function->addFnAttr(kInCycle);
      if (MayBeKept(*function) && DoesRealWork(ShapeOf(*function))) KeepOutOfLine(*function);
    }
  }
}

std::optional<abi::Skip> Policy::WhyForbidden(const llvm::Function& function) {
  using abi::Skip;
  if (function.hasFnAttribute(kNever)) return Skip::kNever;
  if (function.hasFnAttribute(kExcluded)) return Skip::kFilter;
  if (function.hasFnAttribute(llvm::Attribute::Naked)) return Skip::kNaked;
  if (function.getCallingConv() == llvm::CallingConv::X86_INTR) return Skip::kInterruptHandler;
  if (function.hasFnAttribute(llvm::Attribute::ReturnsTwice)) return Skip::kReturnsTwice;
  if (llvm::is_contained(kNeverGuarded, function.getName())) return Skip::kUsedByHooks;
  // Clang's helper at each `co_await`, which would pass for a call of the coroutine.
  if (function.getName().contains(".__await_suspend_wrapper__")) return Skip::kUsedByHooks;
  return std::nullopt;
}

bool Policy::IsKept(const llvm::Function& function) { return function.hasFnAttribute(kKept); }

bool Policy::WantsGuard(const llvm::Function& function) const {
  if (!CanHaveGuard(function)) return false;
  if (guard_small_leaves_ || function.hasFnAttribute(kAlways) || function.hasFnAttribute(kKept)) {
    return true;
  }
  const Shape shape = ShapeOf(function);
  return shape.has_loop || shape.calls > 0 || shape.instructions >= kSmallInstructions;
}

}  // namespace hookline::plugin
