#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include <memory>
#include <string>
#include <string_view>

#include "hookline/support/file.h"

namespace hookline::db::exports {

// A buffered stream of bytes into a file, through gzip or as they are.
class Output {
 public:
  // Messages call the file `shown_path`.
  Output(const File& file, std::string shown_path, bool compress);

  // Each piece is text or an integer.
  void Write(const auto&... pieces) {
    (Append(pieces), ...);
    if (buffer_.size() >= kFlushBytes) Flush();
  }

  // Call it last: only then is every error known.
  void Close();

 private:
  static constexpr size_t kFlushBytes = size_t{1} << 18;

  void Append(std::string_view text) { buffer_.append(text); }
  void Append(int64_t number) {
    const fmt::format_int digits(number);
    buffer_.append(digits.data(), digits.data() + digits.size());
  }
  void Flush();

  std::string shown_path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  fmt::memory_buffer buffer_;
};

}  // namespace hookline::db::exports
