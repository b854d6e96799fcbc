#include "hookline/viewer/capture_site.h"

#include <utility>

#include "byte_range.h"
#include "json.h"

namespace hookline::viewer {
namespace {

class Captures : public Site {
 public:
  Captures(TitledCapture capture, std::optional<TitledCapture> other) {
    Json config = Add("capture.db", std::move(capture));
    if (other) config["other"] = Add("other.db", std::move(*other));
    config_ = ToText(config);
  }

  [[nodiscard]] std::string Config() const override { return config_; }

  std::optional<Response> Answer(const Request& request) override {
    const auto image = images_.find(request.path);
    if (request.method != "GET" || image == images_.end()) return std::nullopt;
    return RangeOf(image->second, request);
  }

 private:
  Json Add(const std::string& url, TitledCapture capture) {
    images_[url] = std::make_shared<db::DatabaseImage>(std::move(capture.database));
    return {{"title", capture.title}, {"url", url}};
  }

  std::map<std::string, SharedImage> images_;
  std::string config_;
};

}  // namespace

std::unique_ptr<Site> CaptureSite(TitledCapture capture, std::optional<TitledCapture> other) {
  return std::make_unique<Captures>(std::move(capture), std::move(other));
}

}  // namespace hookline::viewer
