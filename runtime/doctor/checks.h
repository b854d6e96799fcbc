#pragma once

#include <vector>

#include "hookline/doctor/machine.h"

namespace hookline::doctor {

std::vector<Finding> CheckCompilers();
Finding CheckSharedMemory();
Finding CheckPerf();
Finding CheckBpf();
Finding CheckProbes();

}  // namespace hookline::doctor
