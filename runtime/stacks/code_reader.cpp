#include "code_reader.h"

#include <algorithm>
#include <utility>

#include "hookline/names/qualified_name.h"
#include "hookline/stacks/disassembler.h"
#include "hookline/stacks/stacks.h"
#include "hookline/support/error.h"

namespace hookline::stacks {
namespace {

// Nearly every recording would spend 50 ms to expand its debug file, for lines that the views
// charge to the caller anyway.
bool IsSystemsCLibrary(const CodeFile& code, const File& debug_file) {
  const std::string name = std::filesystem::path(code.path()).filename();
  return debug_file.path().starts_with("/usr/lib/debug/") &&
         (name.starts_with("libc.so") || name.starts_with("libm.so") ||
          name.starts_with("ld-linux"));
}

std::string TextOfInstruction(const DecodedInstruction& instruction, const Symbol& function,
                              const SymbolTable& symbols) {
  const auto& [address, mnemonic, operands] = instruction;
  if (operands.empty()) return mnemonic;
  std::string text = mnemonic + " " + operands;
  const size_t digits = operands.find("0x");
  if (digits > 1) return text;
  const uint64_t target = std::strtoull(&operands[digits], nullptr, 16);  // Of a branch.
  if (target - function.address < function.size) return text;
  const std::optional<Symbol> callee = symbols.At(target);
  return callee ? fmt::format("{} <{}>", text, QualifiedName(callee->name)) : text;
}

}  // namespace

std::string UnnamedIn(const std::string& module) {
  return fmt::format("(unnamed in {})", std::filesystem::path(module).filename().string());
}

CodeReader::CodeReader(const CodeFile& code)
    : code_(code),
      fingerprint_(Fingerprint()),
      debug_file_(FindDebugFile(code)),
      symbols_(code, debug_file_),
      source_(debug_file_ && !IsSystemsCLibrary(code, *debug_file_) ? *debug_file_ : code.file()) {}

// A file that is overwritten in place would give wrong names. Its start has the headers and the
// build id; its time of change would also tell of a mere `touch`.
std::pair<uint64_t, size_t> CodeReader::Fingerprint() const {
  std::string start(1024, '\0');
  code_.file().ReadAt(0, start);
  return {code_.file().Size(), std::hash<std::string>()(start)};
}

std::vector<format::SourceFrame> CodeReader::FramesAt(uint64_t address) {
  if (Fingerprint() != fingerprint_) return {{.name = UnnamedIn(code_.path())}};
  std::vector<format::SourceFrame> frames = source_.FramesAt(address);
  format::SourceFrame& function = frames.front();
  if (const std::optional<Symbol> symbol = symbols_.At(address)) {
    function.symbol = symbol->name;
    function.name = QualifiedName(symbol->name);
  }
  if (function.name.starts_with("__hookline_") || function.name.starts_with("hookline::hooks::"))
    return {{.name = format::kHookFunction}};
  if (function.name.empty()) function.name = UnnamedIn(code_.path());
  return frames;
}

std::optional<format::Disassembly> CodeReader::DisassemblyAround(uint64_t address) {
  constexpr uint64_t kMostBytes = 256 << 10;
  const std::optional<Symbol> symbol = symbols_.At(address);
  if (!symbol || !disassembled_.insert(symbol->address).second || Fingerprint() != fingerprint_) {
    return std::nullopt;
  }
  format::Disassembly listing = {code_.path(), FramesAt(address).front().name};
  for (const DecodedInstruction& each : Disassemble(
           code_.CodeAt(symbol->address, std::min(symbol->size, kMostBytes)), symbol->address)) {
    format::SourceFrame place = source_.LineAt(each.address);
    listing.items.push_back({each.address, TextOfInstruction(each, *symbol, symbols_),
                             std::move(place.file), place.line});
  }
  return listing;
}

}  // namespace hookline::stacks
