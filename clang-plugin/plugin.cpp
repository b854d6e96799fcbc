// Reads the flag's settings and hangs the passes into the optimiser's pipeline.

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Coroutines/CoroCleanup.h>
#include <llvm/Transforms/Coroutines/CoroConditionalWrapper.h>
#include <llvm/Transforms/Coroutines/CoroSplit.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <filesystem>
#include <optional>

#include "hookline/abi/settings.h"
#include "hookline/support/file.h"
#include "passes.h"

namespace hookline::plugin {
namespace {

// LLVM takes a plain function as the callback, so it cannot carry this.
std::optional<Policy> policy_from_settings;

template <typename Unit>
struct HooklinePass : llvm::PassInfoMixin<HooklinePass<Unit>> {
  HooklinePass(std::shared_ptr<Passes> passes, void (Passes::*step)(Unit&), bool changes_code)
      : passes(std::move(passes)), step(step), changes_code(changes_code) {}

  // NOLINTBEGIN(readability-identifier-naming): LLVM's names.
  llvm::PreservedAnalyses run(Unit& unit, llvm::AnalysisManager<Unit>& /*analyses*/) {
    ((*passes).*step)(unit);
    if (changes_code) return llvm::PreservedAnalyses::none();
    // Attributes and marks leave the blocks and their edges as they are.
    return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
  }
  static bool isRequired() { return true; }
  // NOLINTEND(readability-identifier-naming)

  std::shared_ptr<Passes> passes;
  void (Passes::*step)(Unit&);
  bool changes_code;
};

// The code generator's options are in no IR, and the builder keeps them private. An explicit
// instantiation may name a private member.
const llvm::TargetMachine* TargetOf(const llvm::PassBuilder& builder);
template <auto kMember>
struct TargetAccess {
  friend const llvm::TargetMachine* TargetOf(const llvm::PassBuilder& builder) {
    return builder.*kMember;
  }
};
template struct TargetAccess<&llvm::PassBuilder::TM>;

// From Clang 20 on, ThinLTO leaves this to the linker, which does not load the plugin.
void AddCoroutineSplitting(llvm::ModulePassManager& pipeline, llvm::OptimizationLevel level) {
  llvm::ModulePassManager splitting;
  splitting.addPass(llvm::createModuleToPostOrderCGSCCPassAdaptor(
      llvm::CoroSplitPass(/*OptimizeFrame=*/level != llvm::OptimizationLevel::O0)));
  splitting.addPass(llvm::CoroCleanupPass());
  pipeline.addPass(llvm::CoroConditionalWrapper(std::move(splitting)));
}

// GNU as would reject the way round it that `Descriptors` takes, and the program must still build.
bool BssIsOff(const llvm::PassBuilder& builder) {
  const llvm::TargetMachine* target = TargetOf(builder);
  return target != nullptr && target->Options.NoZerosInBSS && !target->Options.DisableIntegratedAS;
}

void RegisterPasses(llvm::PassBuilder& builder) {
  const auto passes = std::make_shared<Passes>(policy_from_settings.value(), BssIsOff(builder));
  // The callbacks' later parameters vary with the version.
  const auto adding = [passes]<typename Unit>(void (Passes::*step)(Unit&), bool changes_code) {
    return [=](llvm::PassManager<Unit>& pipeline, auto... /*level_and_phase*/) {
      pipeline.addPass(HooklinePass<Unit>(passes, step, changes_code));
    };
  };
  builder.registerPipelineStartEPCallback(adding(&Passes::AtStart, true));
  builder.registerPipelineEarlySimplificationEPCallback(adding(&Passes::BeforeInlining, false));
  builder.registerScalarOptimizerLateEPCallback(adding(&Passes::AfterSimplifying, false));
  builder.registerOptimizerLastEPCallback(
      [](llvm::ModulePassManager& pipeline, llvm::OptimizationLevel level, auto... /*phase*/) {
        AddCoroutineSplitting(pipeline, level);
      });
  builder.registerOptimizerLastEPCallback(adding(&Passes::AtEnd, true));
}

}  // namespace

// The loader calls this, and reports what it throws.
[[gnu::visibility("default")]] llvm::PassPluginLibraryInfo DescribePlugin(const char* folder) asm(
    "HooklineDescribePlugin");
llvm::PassPluginLibraryInfo DescribePlugin(const char* folder) {
  const std::filesystem::path settings = folder;
  const std::filesystem::path filter = settings / abi::kFilterFile;
  policy_from_settings.emplace(Filter(ReadWholeFile(filter), filter.string()),
                               std::filesystem::exists(settings / abi::kAllFunctionsFile));
  llvm::PassPluginLibraryInfo info{};
  info.APIVersion = LLVM_PLUGIN_API_VERSION;
  info.PluginName = "hookline";
  info.PluginVersion = LLVM_VERSION_STRING;
  info.RegisterPassBuilderCallbacks = RegisterPasses;
  return info;
}

}  // namespace hookline::plugin
