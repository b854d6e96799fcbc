#pragma once

#include <httplib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>

namespace hookline::viewer::http {

// A connection that reads only as much as it is allowed: cpp-httplib by itself would hold any
// amount of headers in memory. The socket's own timeouts end a wait.
//
// It has the methods that any release of the library asks for, and so none can say `override`.
// NOLINTBEGIN(modernize-use-override)
class BoundedStream : public httplib::Stream {
 public:
  explicit BoundedStream(int socket) : socket_(socket) {}

  // From here on.
  void Allow(size_t bytes) { allowed_bytes_ = bytes; }
  [[nodiscard]] size_t allowed_bytes() const { return allowed_bytes_; }

  ssize_t read(char* bytes, size_t size) {
    if (allowed_bytes_ == 0) return -1;
    if (unread_.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(recv(socket_, buffer_.data(), buffer_.size(), 0));
      if (count <= 0) return count;
      unread_ = std::span(buffer_).first(count);
    }
    const size_t count = std::min({size, unread_.size(), allowed_bytes_});
    std::copy_n(unread_.begin(), count, bytes);
    unread_ = unread_.subspan(count);
    allowed_bytes_ -= count;
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, size_t size) {
    return TEMP_FAILURE_RETRY(send(socket_, bytes, size, MSG_NOSIGNAL));
  }

  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  socket_t socket() const { return socket_; }
  time_t duration() const { return 0; }

 private:
  int socket_;
  size_t allowed_bytes_ = 0;
  std::array<char, 16384> buffer_{};
  std::span<char> unread_;
};
// NOLINTEND(modernize-use-override)

}  // namespace hookline::viewer::http
