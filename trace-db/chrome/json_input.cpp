#include "chrome/json_input.h"

#include <utility>

#include "hookline/support/error.h"

namespace hookline::db::chrome {

JsonInput::JsonInput(const std::filesystem::path& path, Progress progress)
    : path_(path),
      progress_(std::move(progress)),
      stream_(gzopen(path.c_str(), "re"), gzclose),
      buffer_(size_t{1} << 16) {
  if (!stream_) FailWithErrno("cannot open {}", path_);
  size_bytes_ = file_size(path);
}

JsonInput::int_type JsonInput::underflow() {
  constexpr size_t kMostValueMib = 32;
  if (bytes_since_value_ > kMostValueMib << 20) {
    Fail("{} has a JSON value of more than {} MiB", path_, kMostValueMib);
  }
  const int count = gzread(stream_.get(), buffer_.data(), buffer_.size());
  int status = Z_OK;
  const char* const cause = gzerror(stream_.get(), &status);
  if (count < 0) Fail("cannot read {}", cause);  // zlib's message starts with the path.
  if (count == 0) {
    at_end_ = true;
    is_cut_ = status == Z_BUF_ERROR;
    return traits_type::eof();
  }
  if (progress_) {
    progress_(static_cast<double>(gzoffset(stream_.get())) / static_cast<double>(size_bytes_));
  }
  bytes_since_value_ += count;
  setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
  return traits_type::to_int_type(buffer_.front());
}

}  // namespace hookline::db::chrome
