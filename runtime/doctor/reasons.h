#pragma once

#include "hookline/abi/skips.h"
#include "hookline/doctor/binary.h"

namespace hookline::doctor {

extern const Reason kGuarded;
extern const Reason kPartial;
extern const Reason kManual;
extern const Reason kAlias;
extern const Reason kNoFlag;
extern const Reason kUnknown;

// Null if `skip` is not a reason.
const Reason* ReasonFor(abi::Skip skip);

}  // namespace hookline::doctor
