#pragma once

#include <map>
#include <string>
#include <string_view>

namespace hookline::testing {

struct Reply {
  int status = 0;  // 0 if the server closed the connection instead.
  std::map<std::string, std::string> headers;
  std::string body;
};

// One connection to a test's own server. It sends exactly what it is given, however malformed.
class HttpClient {
 public:
  // `url` is `http://127.0.0.1:PORT/PATH`. Throws `Error` if nothing listens there.
  explicit HttpClient(const std::string& url);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  // `name` is relative to the URL, and each line of `headers` ends in CRLF.
  Reply Get(const std::string& name, const std::string& headers = "");
  Reply Post(const std::string& name, const std::string& body, const std::string& headers = "");
  Reply Send(std::string_view bytes);

  [[nodiscard]] const std::string& host() const { return host_; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  bool ReadMore();

  std::string host_;
  std::string path_;
  int socket_;
  std::string unread_;
};

}  // namespace hookline::testing
