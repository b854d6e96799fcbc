#include "http_client.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <sstream>

#include "hookline/support/error.h"
#include "hookline/support/text.h"

namespace hookline::testing {

HttpClient::HttpClient(const std::string& url)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const size_t start = url.find("//") + 2;
  host_ = url.substr(start, url.find('/', start) - start);
  path_ = url.substr(start + host_.size());
  const sockaddr_in address = {.sin_family = AF_INET,
                               .sin_port = htons(std::stoi(host_.substr(host_.find(':') + 1))),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    close(socket_);
    Fail("cannot connect to {}", host_);
  }
}

HttpClient::~HttpClient() { close(socket_); }

Reply HttpClient::Get(const std::string& name, const std::string& headers) {
  return Send(fmt::format("GET {}{} HTTP/1.1\r\nHost: {}\r\n{}\r\n", path_, name, host_, headers));
}

Reply HttpClient::Post(const std::string& name, const std::string& body,
                       const std::string& headers) {
  return Send(fmt::format("POST {}{} HTTP/1.1\r\nHost: {}\r\nContent-Length: {}\r\n{}\r\n{}", path_,
                          name, host_, body.size(), headers, body));
}

Reply HttpClient::Send(std::string_view bytes) {
  send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  Reply reply;
  while (unread_.find("\r\n\r\n") == std::string::npos) {
    if (!ReadMore()) return reply;
  }
  std::istringstream head(unread_.substr(0, unread_.find("\r\n\r\n") + 4));
  unread_.erase(0, head.view().size());
  std::string line;
  std::getline(head >> line >> reply.status, line);
  while (std::getline(head, line) && line != "\r") {
    reply.headers[line.substr(0, line.find(':'))] = Trim(line.substr(line.find(':') + 1));
  }
  const size_t size = bytes.starts_with("HEAD") ? 0 : std::stoul(reply.headers["Content-Length"]);
  while (unread_.size() < size && ReadMore()) {
  }
  reply.body = unread_.substr(0, size);
  unread_.erase(0, size);
  return reply;
}

bool HttpClient::ReadMore() {
  std::array<char, 65536> buffer{};
  const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
  if (count > 0) unread_.append(buffer.data(), count);
  return count > 0;
}

}  // namespace hookline::testing
