#include "hookline/viewer/live_site.h"

#include <array>
#include <utility>

#include "hookline/recorder/preset.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "json.h"
#include "live_versions.h"

namespace hookline::viewer {
namespace {

Response JsonResponse(const Json& json) {
  return {.type = "application/json", .content = ContentOf(ToText(json))};
}

std::string UrlOf(int32_t version) { return fmt::format("capture-{}.db", version); }

std::optional<int32_t> VersionAt(const std::string& url) {
  const size_t start = url.find('-') + 1;
  const std::optional<int32_t> version = ParseCount(url.substr(start, url.find('.') - start));
  return version && UrlOf(*version) == url ? version : std::nullopt;
}

class Live : public LiveSite {
 public:
  Live(recorder::Options options, pid_t pid)
      : attachment_(std::move(options), pid),
        versions_(attachment_),
        title_(fmt::format("{} ({})", attachment_.program_name(), pid)) {}

  [[nodiscard]] std::string Config() const override {
    return ToText({{"title", title_}, {"live", true}});
  }

  std::optional<Response> Answer(const Request& request) override {
    if (request.method == "POST" && request.path == "switch") return Switch(request.body);
    if (request.method == "POST" && request.path == "preset") return PresetOf(request.body);
    if (request.method != "GET") return std::nullopt;
    if (request.path == "live") return Poll(request);
    if (request.path == "functions") return Functions();
    if (request.path == "preset") return Preset();
    const std::optional<int32_t> version = VersionAt(request.path);
    if (!version) return std::nullopt;
    const SharedImage image = versions_.Use(*version);
    return image ? RangeOf(image, request) : Refusal(410, "that part of the recording is gone");
  }

  recorder::Totals Detach() override { return attachment_.Detach(); }

 private:
  Response Poll(const Request& request) {
    if (const auto hold = request.query.find("hold"); hold != request.query.end()) {
      const std::optional<int32_t> version = ParseCount(hold->second);
      if (!version && hold->second != "0") return Refusal(400, "hold takes a version's number");
      versions_.Use(version.value_or(0));
    }
    const LiveVersions::Status status = versions_.Poll();
    return JsonResponse({{"version", status.version},
                         {"url", status.version != 0 ? Json(UrlOf(status.version)) : Json()},
                         {"ended", status.has_ended},
                         {"message", status.message}});
  }

  // As text, one at a time: a tree of 100,000 objects would take far more memory.
  Response Functions() {
    std::string text = "[";
    for (const auto& [function, state] : attachment_.ListFunctions()) {
      if (text.size() > 1) text += ',';
      text += ToText({{"name", function.name},
                      {"file", function.file},
                      {"line", function.line},
                      {"module", function.module},
                      {"groups", SplitGroups(function.groups)},
                      {"state", recorder::NameOf(state)}});
    }
    return {.type = "application/json", .content = ContentOf(std::move(text) + "]")};
  }

  Response Switch(const std::string& body) {
    bool enable = false;
    recorder::NamedFunctions functions;
    try {
      const Json json = Json::parse(body);
      enable = json.at("enable").get<bool>();
      functions = {json.value("names", functions.names), json.value("groups", functions.groups)};
    } catch (const Json::exception&) {
      return Refusal(400,
                     R"(a switch looks like {"enable": true, "names": ["f"], "groups": ["g"]})");
    }
    return UnlessRefused(
        [&] { return JsonResponse({{"functions", attachment_.Switch(enable, functions)}}); });
  }

  Response Preset() {
    return UnlessRefused([this] {
      return Response{.content = ContentOf(recorder::PresetOf(attachment_.ListFunctions()).text)};
    });
  }

  static Response PresetOf(const std::string& body) {
    std::vector<std::string> names;
    try {
      Json::parse(body).at("names").get_to(names);
    } catch (const Json::exception&) {
      return Refusal(400, R"(a preset's request looks like {"names": ["f"]})");
    }
    return UnlessRefused(
        [&] { return Response{.content = ContentOf(recorder::PresetOf(names).text)}; });
  }

  // The recorder refuses what the recording's state does not allow.
  static Response UnlessRefused(const std::function<Response()>& answer) {
    try {
      return answer();
    } catch (const Error& error) {
      return Refusal(409, error.what());
    }
  }

  recorder::Attachment attachment_;
  LiveVersions versions_;
  std::string title_;
};

}  // namespace

std::unique_ptr<LiveSite> LiveSite::Attach(recorder::Options options, pid_t pid) {
  if (!options.flight) options.flight = {.keep_ns = 10'000'000'000, .most_zones = 4'000'000};
  return std::make_unique<Live>(std::move(options), pid);
}

}  // namespace hookline::viewer
