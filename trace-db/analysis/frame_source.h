#pragma once

#include <set>
#include <string>

#include "hookline/db/subject.h"
#include "sqlite.h"

namespace hookline::db {

// What made a subject's frames in one capture. It is empty if the subject is a function.
struct FrameSource {
  std::string mode;  // As `capture.frame_mode`.
  std::string selector;
  std::set<std::string> names;  // Of the frames; the first 100 to occur.
};

FrameSource FrameSourceOf(const Connection& connection, const Subject& subject);

// Why the frames of two files cannot be compared, and what would help; empty if they can.
std::string WhyUnlike(const std::string& file, const FrameSource& source,
                      const std::string& other_file, const FrameSource& other);

}  // namespace hookline::db
