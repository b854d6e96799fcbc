#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace hookline::viewer {

struct Request {
  std::string method;
  std::string path;                            // A site gets what follows the token.
  std::map<std::string, std::string> headers;  // By name in lower case.
  std::map<std::string, std::string> query;
  std::string body;

  [[nodiscard]] std::optional<std::string> Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? std::optional(found->second) : std::nullopt;
  }
};

// Bytes that are read as they are sent. `read` fills its buffer, or throws.
struct Content {
  uint64_t size_bytes = 0;
  std::function<void(uint64_t offset, std::span<char> buffer)> read;
};

struct Response {
  int status = 200;
  std::string type = "text/plain; charset=utf-8";
  Content content;
  std::map<std::string, std::string> headers;
};

inline Content ContentOf(std::string text) {
  const auto shared = std::make_shared<const std::string>(std::move(text));
  return {shared->size(), [shared](uint64_t offset, std::span<char> buffer) {
            shared->copy(buffer.data(), buffer.size(), offset);
          }};
}

// `message` is for the user.
inline Response Refusal(int status, std::string message) {
  return {.status = status, .content = ContentOf(std::move(message))};
}

// What a server shows. Any threads may call it at once.
class Site {
 public:
  virtual ~Site() = default;

  // The JSON that tells the page where its capture is.
  [[nodiscard]] virtual std::string Config() const = 0;
  // Nothing for a request that it does not know. What it throws goes to the page as text.
  virtual std::optional<Response> Answer(const Request& request) = 0;
};

}  // namespace hookline::viewer
