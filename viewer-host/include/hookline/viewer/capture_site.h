#pragma once

#include <memory>
#include <optional>
#include <string>

#include "hookline/db/database.h"
#include "hookline/viewer/site.h"

namespace hookline::viewer {

struct TitledCapture {
  std::string title;
  db::Database database;
};

// One capture, and perhaps another to compare it with.
std::unique_ptr<Site> CaptureSite(TitledCapture capture, std::optional<TitledCapture> other = {});

}  // namespace hookline::viewer
