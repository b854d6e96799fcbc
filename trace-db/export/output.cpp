#include "export/output.h"

#include <fcntl.h>

#include <utility>

#include "hookline/support/error.h"

namespace hookline::db::exports {

Output::Output(const File& file, std::string shown_path, bool compress)
    : shown_path_(std::move(shown_path)),
      stream_(gzdopen(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0), compress ? "w1" : "wT"),
              gzclose) {
  if (!stream_) FailWithErrno("cannot write {}", shown_path_);
}

void Output::Flush() {
  if (gzfwrite(buffer_.data(), 1, buffer_.size(), stream_.get()) != buffer_.size()) {
    FailWithErrno("cannot write {}", shown_path_);
  }
  buffer_.clear();
}

void Output::Close() {
  Flush();
  if (gzclose(stream_.release()) != Z_OK) FailWithErrno("cannot write {}", shown_path_);
}

}  // namespace hookline::db::exports
