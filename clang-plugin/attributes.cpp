#include "attributes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>

#include "source.h"

namespace hookline::plugin {

void TurnAnnotationsIntoAttributes(llvm::Module& module) {
  llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global.annotations");
  if (list == nullptr) return;
  llvm::SmallVector<llvm::Constant*> others;
  for (const llvm::Use& use : list->getInitializer()->operands()) {
    auto* entry = llvm::cast<llvm::Constant>(use.get());
    auto* function = llvm::dyn_cast<llvm::Function>(entry->getOperand(0)->stripPointerCasts());
    llvm::StringRef text;
    llvm::getConstantStringInfo(entry->getOperand(1), text);
    if (function != nullptr && (text == kAlways || text == kNever)) {
      function->addFnAttr(text);
    } else if (function != nullptr && text.consume_front("hookline.group=")) {
      AddToGroup(*function, text);
    } else {
      others.push_back(entry);
    }
  }
  if (!others.empty()) {
    auto* rest = llvm::ConstantArray::get(
        llvm::ArrayType::get(others.front()->getType(), others.size()), others);
    auto* shorter = new llvm::GlobalVariable(module, rest->getType(), /*isConstant=*/false,
                                             list->getLinkage(), rest);
    shorter->setSection(list->getSection());
    shorter->takeName(list);
  }
  list->eraseFromParent();
}

}  // namespace hookline::plugin
