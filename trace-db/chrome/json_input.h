#pragma once

#include <zlib.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <streambuf>
#include <string>
#include <vector>

#include "hookline/db/import.h"

namespace hookline::db::chrome {

// The bytes of a file that may be gzipped.
class JsonInput : public std::streambuf {
 public:
  JsonInput(const std::filesystem::path& path, Progress progress);

  // The parser holds all that it has read since the last string or number began. So call this
  // after each, and reading throws before that grows too large.
  void NoteValue() { bytes_since_value_ = 0; }

  [[nodiscard]] bool at_end() const { return at_end_; }
  // Whether the file ended in the middle of its gzip stream.
  [[nodiscard]] bool is_cut() const { return is_cut_; }
  [[nodiscard]] char last_byte() const { return gptr() != eback() ? gptr()[-1] : '\0'; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  int_type underflow() override;

  std::string path_;
  Progress progress_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  uint64_t size_bytes_;
  std::vector<char> buffer_;
  size_t bytes_since_value_ = 0;
  bool at_end_ = false;
  bool is_cut_ = false;
};

}  // namespace hookline::db::chrome
