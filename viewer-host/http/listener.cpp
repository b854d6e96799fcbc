#include "listener.h"

#include <fcntl.h>
#include <httplib.h>

#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "bounded_stream.h"
#include "hookline/support/error.h"
#include "hookline/support/parse_exactly.h"
#include "hookline/support/text.h"

namespace hookline::viewer::http {
namespace {

constexpr size_t kMostHeadBytes = size_t{64} << 10;
constexpr size_t kMostBodyBytes = size_t{64} << 20;  // The names of 100,000 functions.
constexpr size_t kPieceBytes = size_t{256} << 10;
// Each connection has a thread, and a browser opens up to six.
constexpr size_t kConnections = 32;
constexpr time_t kIdleSeconds = 30;

// A header that is given twice becomes a list, which no check takes for a single value.
Request Convert(const httplib::Request& from) {
  Request request = {.method = from.method,
                     .path = from.path,
                     .query = {from.params.begin(), from.params.end()},
                     .body = from.body};
  for (const auto& [name, value] : from.headers) {
    const auto [header, is_new] = request.headers.try_emplace(Lowercase(name), value);
    if (!is_new) header->second += ", " + value;
  }
  return request;
}

// Through a provider, which the library never compresses.
void Send(const Response& response, httplib::Response& to) {
  to.status = response.status;
  for (const auto& [name, value] : response.headers) to.set_header(name, value);
  if (response.content.size_bytes == 0) return;
  to.set_content_provider(
      response.content.size_bytes, response.type,
      [read = response.content.read](size_t offset, size_t length, httplib::DataSink& sink) {
        std::vector<char> piece(std::min(length, kPieceBytes));
        try {
          read(offset, piece);
        } catch (const std::exception&) {
          return false;  // The headers have gone, so only a broken connection can tell.
        }
        return sink.write(piece.data(), piece.size());
      });
}

// Nothing unless the length is stated and within the limit.
std::optional<size_t> BodyBytes(const Request& request) {
  const auto bytes = ParseExactly<size_t>(request.Header("content-length").value_or("0"));
  return bytes <= kMostBodyBytes && !request.Header("transfer-encoding") ? bytes : std::nullopt;
}

class LoopbackListener : public Listener, httplib::Server {
 public:
  explicit LoopbackListener(Service service) : service_(std::move(service)) {
    Configure();
    const std::string address = "127.0.0.1";
    port_ = service_.port != 0 ? service_.port : bind_to_any_port(address);
    if (port_ < 0 || (service_.port != 0 && !bind_to_port(address, port_))) {
      FailWithErrno("cannot listen on {} port {}", address, service_.port);
    }
    thread_ = std::thread([this] {
      listen_after_bind();
      has_ended_ = true;
    });
    while (!is_running() && !has_ended_) std::this_thread::yield();  // Or `stop` would do nothing.
  }

  ~LoopbackListener() override {
    stop();
    {
      const std::scoped_lock lock(mutex_);
      is_closing_ = true;
      for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
    }
    thread_.join();
  }

  [[nodiscard]] uint16_t port() const override { return port_; }

 private:
  void Configure() {
    new_task_queue = [] { return new httplib::ThreadPool(kConnections); };
    // The library's default would let a second server share the port.
    set_socket_options([](int socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
      fcntl(socket, F_SETFD, FD_CLOEXEC);
    });
    set_tcp_nodelay(true);
    set_read_timeout(kIdleSeconds);
    set_write_timeout(kIdleSeconds);
    set_keep_alive_timeout(kIdleSeconds);
    set_keep_alive_max_count(INT32_MAX);
    set_default_headers({service_.headers.begin(), service_.headers.end()});
    set_pre_routing_handler([this](const httplib::Request& from, httplib::Response& to) {
      const Request request = Convert(from);
      const std::optional<Response> refusal = Refuse(request);
      if (!refusal && request.method == "POST") return HandlerResponse::Unhandled;
      Send(refusal ? *refusal : service_.answer(request), to);
      return HandlerResponse::Handled;
    });
    Post(".*", [this](const httplib::Request& from, httplib::Response& to) {
      Send(service_.answer(Convert(from)), to);
    });
    set_error_handler(Handler([](const httplib::Request&, httplib::Response& to) {
      if (!to.has_header("Content-Type")) to.set_content("the request is malformed", "text/plain");
    }));
  }

  [[nodiscard]] std::optional<Response> Refuse(const Request& request) const {
    std::optional<Response> refusal = service_.refuse(request);
    if (refusal || BodyBytes(request)) return refusal;
    return Refusal(413, fmt::format("a request must state its length, of at most {} MiB",
                                    kMostBodyBytes >> 20));
  }

  bool process_and_close_socket(socket_t socket) override {
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    std::unique_lock lock(mutex_);
    if (!is_closing_) {
      sockets_.insert(socket);
      lock.unlock();
      for (BoundedStream stream(socket); ServeOne(stream);) {
      }
      lock.lock();
      sockets_.erase(socket);
    }
    shutdown(socket, SHUT_RDWR);  // A child that was starting may have a copy.
    return close(socket) == 0;
  }

  // Whether the connection can take another.
  bool ServeOne(auto& stream) {
    bool is_accepted = false;
    const auto prepare = [&](httplib::Request& from) {
      const Request request = Convert(from);
      is_accepted = !Refuse(request);
      stream.Allow(is_accepted ? BodyBytes(request).value_or(0) : 0);
      // The library is to leave ranges and bodies as they are.
      from.ranges.clear();
      from.headers.erase("Content-Encoding");
      from.headers.erase("Content-Type");
    };
    stream.Allow(kMostHeadBytes);
    bool is_closed = false;
    bool is_sound = false;
    if constexpr (requires { process_request(stream, false, is_closed, prepare); }) {
      is_sound = process_request(stream, false, is_closed, prepare);
    } else {
      is_sound = process_request(stream, "", 0, "", 0, false, is_closed, prepare);
    }
    // A body that was left unread must not be taken for the next request.
    return is_sound && is_accepted && !is_closed && stream.allowed_bytes() == 0;
  }

  Service service_;
  int port_ = 0;
  std::thread thread_;
  std::atomic<bool> has_ended_ = false;
  std::mutex mutex_;
  std::set<int> sockets_;
  bool is_closing_ = false;
};

}  // namespace

Listener* hookline_listen(const Service& service) { return new LoopbackListener(service); }

}  // namespace hookline::viewer::http
