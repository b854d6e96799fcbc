#pragma once

#include <memory>

#include "hookline/db/image.h"
#include "hookline/viewer/site.h"

namespace hookline::viewer {

using SharedImage = std::shared_ptr<const db::DatabaseImage>;

// The part that the request's `Range` header names, clipped at the end; without one, the whole.
Response RangeOf(const SharedImage& image, const Request& request);

}  // namespace hookline::viewer
