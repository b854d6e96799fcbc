#pragma once

#include <string>
#include <string_view>

namespace hookline {

// The name that users see and select by: `_ZN7b2World4StepEfii` gives `b2World::Step`.
std::string QualifiedName(std::string_view symbol);

}  // namespace hookline
