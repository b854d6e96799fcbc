// The file that the flag names. It uses no C++ interface of LLVM, so that any Clang can load it,
// and it hands over to the plugin built for that Clang or says plainly that there is none.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "hookline/abi/settings.h"
#include "hookline/support/error.h"

namespace hookline::plugin {

// Stands for `llvm::PassPluginLibraryInfo`, whose size varies with the version. A type that cannot
// be copied is built in the caller's storage, so the plugin's answer passes through whole.
struct PluginInfo {
  PluginInfo(const PluginInfo&) = delete;
  PluginInfo& operator=(const PluginInfo&) = delete;
  ~PluginInfo() = default;
};

namespace {

using Describe = PluginInfo(const char* settings_folder);

unsigned HostMajor() {
  unsigned major = 0;
  using GetVersion = void(unsigned*, unsigned*, unsigned*);
  if (void* get_version = dlsym(RTLD_DEFAULT, "LLVMGetVersion")) {
    reinterpret_cast<GetVersion*>(get_version)(&major, nullptr, nullptr);
  }
  return major;
}

Describe* LoadPlugin(const std::filesystem::path& toolchain) {
  const unsigned major = HostMajor();
  if (major < 18) Fail("this Clang is too old; Hookline needs version 18 or later");
  const std::filesystem::path path = toolchain / fmt::format("plugin-{}.so", major);
  if (!std::filesystem::exists(path)) Fail("{}", abi::WhyNoPlugin(major));
  void* plugin = dlopen(path.c_str(), RTLD_NOW);
  if (plugin == nullptr)
    Fail("the plugin does not fit this build of Clang {}: {}", major, dlerror());
  return reinterpret_cast<Describe*>(dlsym(plugin, "HooklineDescribePlugin"));
}

}  // namespace

// `hookline flags` links this file into the folder that holds the flag's settings.
[[gnu::visibility("default")]] PluginInfo GetPluginInfo() asm("llvmGetPassPluginInfo");
PluginInfo GetPluginInfo() {
  try {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&HostMajor), &self);
    const std::filesystem::path link = self.dli_fname;
    return LoadPlugin(std::filesystem::canonical(link).parent_path())(link.parent_path().c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hookline: %s\n", error.what());
    std::_Exit(1);
  }
}

}  // namespace hookline::plugin
