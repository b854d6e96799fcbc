#include "inlined_zones.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "boundaries.h"
#include "inline_hooks.h"

namespace hookline::plugin {
namespace {

// Its value is the function's index in `marked_`.
constexpr llvm::StringLiteral kMarked = "hookline.marked";

// A mark is a call of `llvm.annotation`, which the optimiser keeps in order and counts as free. The
// entry's result stands for "the flag was on" and each exit takes it. Clang's own annotations
// always have a text.
class Mark {
 public:
  static llvm::Value* Insert(llvm::Instruction* before, uint32_t index, llvm::Value* entry) {
    llvm::IRBuilder<> builder(before);
    llvm::Constant* no_text = llvm::ConstantPointerNull::get(builder.getPtrTy());
    llvm::CallInst* call = builder.CreateIntrinsic(
        llvm::Intrinsic::annotation, {builder.getInt1Ty(), builder.getPtrTy()},
        {entry != nullptr ? entry : builder.getFalse(), no_text, no_text,
         builder.getInt32((2 * index) + (entry != nullptr ? 1 : 0))});
    call->setCannotMerge();  // Keeps the last argument a constant.
    return call;
  }

  static std::vector<Mark> AllIn(llvm::Function& function) {
    std::vector<Mark> marks;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::annotation &&
          llvm::isa<llvm::ConstantPointerNull>(call->getArgOperand(1))) {
        marks.push_back(Mark(call));
      }
    }
    return marks;
  }

  [[nodiscard]] uint64_t index() const { return Code() / 2; }
  [[nodiscard]] bool is_exit() const { return Code() % 2 != 0; }
  [[nodiscard]] llvm::CallInst* call() const { return call_; }

  void Replace(llvm::Value* was_on = nullptr) const {
    call_->replaceAllUsesWith(was_on != nullptr ? was_on
                                                : llvm::ConstantInt::getFalse(call_->getContext()));
    call_->eraseFromParent();
  }

 private:
  explicit Mark(llvm::CallInst* call) : call_(call) {}

  [[nodiscard]] uint64_t Code() const {
    return llvm::cast<llvm::ConstantInt>(call_->getArgOperand(3))->getZExtValue();
  }

  llvm::CallInst* call_;
};

bool MeetsExceptions(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
    return instruction.isEHPad() || (!function.doesNotThrow() && instruction.mayThrow());
  });
}

// If it ends in a call and is itself called last, that call may be a link in an endless chain.
bool MarksCouldCostATailCall(llvm::Function& function) {
  const auto is_tail_call = [](llvm::Value* value) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(value);
    return call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call) && IsInTailPosition(*call);
  };
  bool ends_in_call = false;
  for (llvm::BasicBlock& block : function) {
    if (block.getTerminatingMustTailCall() != nullptr) return true;
    ends_in_call |= llvm::any_of(llvm::make_pointer_range(block), is_tail_call);
  }
  return ends_in_call && llvm::any_of(function.users(), is_tail_call);
}

}  // namespace

llvm::DenseSet<const llvm::DISubprogram*> InlinedZones::MarkedIn(llvm::Function& function) const {
  llvm::DenseSet<const llvm::DISubprogram*> found;
  for (const Mark mark : Mark::AllIn(function)) found.insert(marked_[mark.index()].second);
  return found;
}

bool InlinedZones::TryMark(llvm::Function& function) {
  if (function.hasFnAttribute(llvm::Attribute::NoInline) || function.use_empty() ||
      MeetsExceptions(function) || function.callsFunctionThatReturnsTwice() ||
      MovesItsStackPointer(function) || MarksCouldCostATailCall(function)) {
    return false;
  }
  const auto index = static_cast<uint32_t>(marked_.size());
  marked_.emplace_back(IdentityOf(function), function.getSubprogram());
  function.addFnAttr(kMarked, std::to_string(index));
  llvm::Value* entry = Mark::Insert(PointAfterAllocas(function), index, nullptr);
  for (llvm::ReturnInst* leave : ReturnsOf(function)) Mark::Insert(leave, index, entry);
  return true;
}

void InlinedZones::RemoveOwnMarks(llvm::Function& function) const {
  if (!function.hasFnAttribute(kMarked)) return;
  const uint64_t own_index = function.getFnAttributeAsParsedInteger(kMarked);
  for (const Mark mark : Mark::AllIn(function)) {
    if (mark.index() == own_index) mark.Replace();
  }
}

void InlinedZones::TurnMarksIntoHooks(llvm::Module& module, Descriptors& descriptors,
                                      const InlinedCopies& copies) const {
  std::vector<llvm::GlobalVariable*> flags(marked_.size());
  for (llvm::Function& function : module) {
    if (marked_.empty() || function.isDeclaration()) continue;
    for (const Mark mark : Mark::AllIn(function)) {
      if (mark.is_exit()) {
        InsertExitHook(mark.call(), mark.call()->getArgOperand(0));
        mark.Replace();
        continue;
      }
      llvm::GlobalVariable*& flag = flags[mark.index()];
      const auto& [identity, subprogram] = marked_[mark.index()];
      if (flag == nullptr)
        flag = descriptors.AddForInlinedCopies(identity, copies.Contains(subprogram));
      mark.Replace(InsertInlinedEntryHook(mark.call(), *flag));
    }
  }
}

}  // namespace hookline::plugin
