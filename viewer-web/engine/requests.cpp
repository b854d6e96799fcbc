// The page's requests: src/engine/protocol.ts has their types. Times count from the capture's
// start, because a JavaScript number cannot hold every clock's nanoseconds.
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "files.h"
#include "hookline/db/diff.h"
#include "hookline/db/summary.h"
#include "hookline/db/timeline.h"
#include "hookline/db/views.h"
#include "hookline/db/why.h"
#include "host.h"
#include "sqlite.h"

namespace hookline::engine {
namespace {

using Json = nlohmann::json;

struct Capture {
  explicit Capture(const std::filesystem::path& path)
      : database(db::Database::Open(path)),
        timeline(database),
        start_ts(database.connection().QueryInt("SELECT ts FROM capture").value_or(0)) {}

  db::Database database;
  db::Timeline timeline;
  int64_t start_ts;
};

std::array<std::optional<Capture>, 2> captures;
std::string request_bytes;

Capture& CaptureOf(const Json& request) { return captures.at(request.value("file", 0)).value(); }

void ReplyWith(const Json& answer) {
  const std::string text = answer.dump(-1, ' ', false, Json::error_handler_t::replace);
  Reply(text.data(), text.size());
}

Json JsonOf(const db::Value& value) {
  constexpr int64_t kMostExact = int64_t{1} << 53;
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    const bool is_exact = -kMostExact <= *integer && *integer <= kMostExact;
    return is_exact ? Json(*integer) : Json(std::to_string(*integer));
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return std::isfinite(*real) ? Json(*real) : Json(std::to_string(*real));
  }
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* blob = std::get_if<db::Blob>(&value)) {
    return "(" + std::to_string(blob->bytes.size()) + " bytes)";
  }
  return nullptr;
}

void ReplyWithRows(const db::Table& table, size_t most_rows) {
  Json rows = Json::array();
  std::vector<db::Value> row;
  while (rows.size() < most_rows && table.next(row)) {
    Json& values = rows.emplace_back(Json::array());
    for (const db::Value& value : row) values.push_back(JsonOf(value));
  }
  const bool has_more = rows.size() == most_rows && table.next(row);
  ReplyWith({{"columns", table.columns}, {"rows", std::move(rows)}, {"hasMore", has_more}});
}

void Open(const Json& request) {
  const int file = request.at("file");
  const Capture& capture = captures.at(file).emplace(PathOf(file, request.at("title")));
  ReplyWith(std::to_string(capture.start_ts));
}

void Query(const Json& request) {
  std::vector<db::Value> parameters;
  for (const Json& value : request.value("parameters", Json::array())) {
    parameters.push_back(value.is_string() ? db::Value(value.get<std::string>())
                                           : db::Value(value.get<int64_t>()));
  }
  db::Rows rows =
      CaptureOf(request).database.Query(request.at("sql").get<std::string>(), parameters);
  ReplyWithRows({rows.ColumnNames(), [&rows](auto& row) { return rows.Next(row); }},
                request.value("mostRows", SIZE_MAX));
}

void View(const Json& request) {
  db::ViewRequest view = {.view = request.at("view"),
                          .function = request.value("name", ""),
                          .is_name = true,
                          .top = request.at("top"),
                          .command_id = request.value("commandId", 0)};
  const Json& scope = request.at("scope");
  if (scope.contains("thread")) view.scope.threads.push_back(scope["thread"]);
  if (scope.contains("frameId"))
    view.scope.frame_ids.push_back({scope["frameId"], scope["frameId"]});
  if (scope.contains("fromNs")) view.scope.from_ns = scope["fromNs"];
  view.scope.samples = scope.value("samples", "");
  if (scope.contains("toNs")) view.scope.to_ns = scope["toNs"];
  ReplyWithRows(db::View(CaptureOf(request).database, view), request.value("mostRows", SIZE_MAX));
}

void Percentiles(const Json& request) {
  const db::Database& database = CaptureOf(request).database;
  if (db::CountFrames(database) == 0) {
    return ReplyWith({{"whyNone", db::WhyNoFrames(database.connection())}});
  }
  ReplyWith({{"p50", database.FramePercentile(50)},
             {"p99", database.FramePercentile(99)},
             {"max", database.FramePercentile(100)}});
}

void Why(const Json& request) {
  db::WhyQuestion question;
  question.subject.clock = db::ParseClock(request.at("clock").get<std::string>(), "clock");
  if (request.contains("frameId")) question.frame_ids = {{request["frameId"], request["frameId"]}};
  const db::Explanation why = db::Why(CaptureOf(request).database, question);
  Json causes = Json::array();
  for (const db::Cause& cause : why.LeadingCauses()) {
    if (causes.size() == request.at("top")) break;
    causes.push_back({{"name", cause.Function()},
                      {"path", cause.path},
                      {"extraDur", cause.extra_dur},
                      {"share", why.ShareOf(cause)},
                      {"detail", cause.Detail()}});
  }
  const auto group = [](const db::FrameGroup& frames) {
    return Json{
        {"frames", frames.frames}, {"meanDur", frames.mean_dur}, {"bound", frames.gpu.Describe()}};
  };
  ReplyWith({{"slow", group(why.slow)},
             {"slowestIds", why.slowest_ids},
             {"typical", group(why.typical)},
             {"foldedFunctions", why.folded_functions},
             {"causes", std::move(causes)}});
}

void Diff(const Json& /*request*/) {
  const db::Difference difference =
      db::Diff(captures[0].value().database, captures[1].value().database);
  Json percentiles = Json::array();
  for (const db::PercentileChange& change : difference.percentiles) {
    percentiles.push_back({change.percent, change.before_dur, change.after_dur});
  }
  const auto rows = [](const std::vector<core::FunctionChange>& changes) {
    Json list = Json::array();
    for (const core::FunctionChange& f : changes) {
      list.push_back({f.name, f.self_dur.change(), f.self_dur.before, f.self_dur.after,
                      f.total_dur.before, f.total_dur.after, f.calls.before, f.calls.after});
    }
    return list;
  };
  ReplyWith({{"frames", {difference.frames_before, difference.frames_after}},
             {"percentiles", std::move(percentiles)},
             {"foldedFunctions", difference.folded_functions},
             {"functions", rows(difference.functions)},
             {"otherThreads", rows(difference.other_threads)},
             {"gpuQueues", rows(difference.gpu_queues)},
             {"bounds",
              Json::array({difference.gpu_before.Describe(), difference.gpu_after.Describe()})}});
}

// Not JSON: ten doubles for each span.
void Spans(const Json& request) {
  Capture& capture = CaptureOf(request);
  const auto ts = [&](const char* key) {
    return capture.start_ts + request.at(key).get<int64_t>();
  };
  std::vector<double> numbers;
  for (const core::Span& span :
       capture.timeline.Spans({request.at("trackId"),
                               {ts("fromNs"), ts("toNs")},
                               {request.at("firstLane"), request.at("lastLane")},
                               request.at("shift")})) {
    for (const int64_t integer :
         {span.ts - capture.start_ts, span.end_ts - capture.start_ts, span.peak_dur, span.id,
          int64_t{span.label}, int64_t{span.lane}, span.count}) {
      numbers.push_back(static_cast<double>(integer));
    }
    numbers.insert(numbers.end(), {span.low, span.high, span.last});
  }
  Reply(numbers.data(), numbers.size() * sizeof(double));
}

void FindZone(const Json& request) {
  Capture& capture = CaptureOf(request);
  ReplyWith(capture.timeline.FindZone(request.at("functionIds"),
                                      capture.start_ts + request.at("fromNs").get<int64_t>(),
                                      request.at("fromId"), request.at("backwards")));
}

}  // namespace

// Where the host is to write the next request.
HOOKLINE_EXPORT("buffer") char* hookline_buffer(size_t size) {
  request_bytes.resize(size);
  return request_bytes.data();
}

HOOKLINE_EXPORT("call") void hookline_call() {
  static const std::map<std::string, void (*)(const Json&)> handlers = {
      {"open", Open}, {"query", Query}, {"view", View},   {"percentiles", Percentiles},
      {"why", Why},   {"diff", Diff},   {"spans", Spans}, {"findZone", FindZone}};
  const Json request = Json::parse(request_bytes);
  handlers.at(request.at("method"))(request);
}

}  // namespace hookline::engine
