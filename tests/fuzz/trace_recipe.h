#pragma once

// Mutating a trace itself would only ever break checksums and compression. A recipe is a trace
// without them: for each block a type, a byte of twists, a byte of size, and the plain payload.

#include <string>
#include <string_view>
#include <vector>

#include "hookline/support/error.h"

namespace hookline::fuzz {

std::string TraceFrom(std::string_view recipe);

// Sound traces that use every kind of block and note.
std::vector<std::string> SampleRecipes();

// The only error that a file with a good header may cause.
inline bool IsRefusal(const Error& error) {
  return std::string_view(error.what()).starts_with("cannot import the block at byte");
}

}  // namespace hookline::fuzz
