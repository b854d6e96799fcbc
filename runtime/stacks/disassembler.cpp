#include "hookline/stacks/disassembler.h"

#include <capstone.h>
#include <dlfcn.h>

#include <span>

#include "hookline/support/error.h"

namespace hookline::stacks {
namespace {

// Loaded on first use: its tables take milliseconds to relocate, which every command would pay.
void* CapstoneFunction(const char* name) {
  static const std::string soname = fmt::format("libcapstone.so.{}", CS_API_MAJOR);
  static void* const library = dlopen(soname.c_str(), RTLD_NOW);
  if (library == nullptr) Fail("cannot disassemble: {} is not installed", soname);
  return dlsym(library, name);
}

}  // namespace

#define HOOKLINE_CAPSTONE(name) reinterpret_cast<decltype(&(name))>(CapstoneFunction(#name))

std::vector<DecodedInstruction> Disassemble(std::string_view code, uint64_t address) {
#ifdef __aarch64__
  constexpr std::pair kMachine = {CS_ARCH_ARM64, CS_MODE_ARM};
#else
  constexpr std::pair kMachine = {CS_ARCH_X86, CS_MODE_64};
#endif
  csh handle = 0;
  if (HOOKLINE_CAPSTONE(cs_open)(kMachine.first, kMachine.second, &handle) != CS_ERR_OK) {
    Fail("cannot disassemble: this Capstone does not know this machine");
  }
  HOOKLINE_CAPSTONE(cs_option)(handle, CS_OPT_SKIPDATA, CS_OPT_ON);
  cs_insn* first = nullptr;
  const size_t count = HOOKLINE_CAPSTONE(cs_disasm)(
      handle, reinterpret_cast<const uint8_t*>(code.data()), code.size(), address, 0, &first);
  std::vector<DecodedInstruction> instructions;
  for (const cs_insn& each : std::span(first, count)) {
    instructions.push_back({each.address, each.mnemonic, each.op_str});
  }
  HOOKLINE_CAPSTONE(cs_free)(first, count);
  HOOKLINE_CAPSTONE(cs_close)(&handle);
  return instructions;
}

}  // namespace hookline::stacks
