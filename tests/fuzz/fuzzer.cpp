#include "fuzzer.h"

#include <cstdint>
#include <filesystem>

#include "hookline/support/file.h"

// The seeds go into the corpus, which is the folder given last.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {  // NOLINT(*-naming)
  const std::filesystem::path corpus = (*words)[*count - 1];
  if (!is_directory(corpus)) return 0;
  for (int number = 0; const std::string& seed : hookline::fuzz::Seeds()) {
    hookline::File::Create(corpus / fmt::format("seed-{}", number++)).Write(seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {  // NOLINT(*-naming)
  hookline::fuzz::Try({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
