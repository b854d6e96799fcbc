#pragma once

// Reads the call-frame information that every function has for exceptions.

#include <cstdint>

namespace hookline::heap {

// How to get from a function, at one of its calls, to its caller. The frame address is the
// caller's stack pointer, and distances are in words.
struct FrameRule {
  enum Base : uint8_t {
    kOutermost,  // Or without information.
    kStackPointer,
    kFramePointer,
    kComplex,  // Such as a signal frame, or one too large for these fields.
  };

  uint32_t base : 2;
  uint32_t frame_above_base : 14;
  uint32_t return_below_frame : 8;
  uint32_t pointer_below_frame : 8;  // Where the caller's frame pointer is; 0 if it was not moved.
};

FrameRule ReadFrameRule(uintptr_t return_address);

}  // namespace hookline::heap
