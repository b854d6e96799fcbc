#pragma once

#include "hookline/support/error.h"

namespace hookline::db {

// A selector matches no function of the capture.
class NoMatch : public Error {
 public:
  using Error::Error;
};

}  // namespace hookline::db
