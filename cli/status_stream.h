#pragma once

// `record --status-fd`: what the recorder has to say, for the program that started it.
// docs/recording.md has the format.

#include <string>

namespace hookline::cli {

// From now on, messages go to this descriptor, which no child inherits.
void OpenStatusStream(const std::string& descriptor);

// These do nothing without a stream.
void TellBegun();
void TellExitStatus(int status);

}  // namespace hookline::cli
