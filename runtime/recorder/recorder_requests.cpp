// What `ctl` and a live view ask of a running recorder.

#include <unordered_set>
#include <utility>

#include "functions/literal_selector.h"
#include "recorder.h"

namespace hookline::recorder {

Reply Recorder::Serve(const Request& request) {
  if (request.verb == Verb::kGpuFrame) {
    bool has_layer = false;
    for (RecordedProcess& process : processes_) has_layer |= process.RequestGpuFrame();
    if (!has_layer) Fail("no recorded process uses Vulkan through the layer; record with --gpu");
    return {};
  }
  if (request.verb == Verb::kSnapshot) {
    if (!capture_.flight) Fail("only a recording with --keep-last has snapshots");
    Poll();
    return {.text = SaveSnapshot()};
  }
  if (request.verb == Verb::kPauseSampling || request.verb == Verb::kResumeSampling) {
    kernel_.SetSampling(request.verb == Verb::kResumeSampling);
    return {};
  }
  const Selector selector(request.selector);
  const std::vector<format::Function>& functions = capture_.catalog.functions();
  if (request.verb == Verb::kList) {
    std::vector<ListedFunction> listed = probes_.ListUnprobed(selector);
    for (const format::Function& function : functions) {
      if (Matches(selector, function))
        listed.push_back({function, capture_.selection[function.id]});
    }
    if (listed.empty()) throw Error(probes_.DescribeMiss(selector, /*is_live=*/true));
    return {.functions = std::move(listed)};
  }
  const Rule rule = {request.verb == Verb::kEnable, selector};
  probes_.Add({&rule, 1});
  const size_t count = capture_.selection.Apply(rule, functions);
  FollowSelection();
  return {.text = count == 0 ? probes_.DescribeMiss(selector, /*is_live=*/true) : "",
          .count = count};
}

size_t Recorder::Switch(const ExactRule& rule) {
  std::unordered_set<std::string_view> unknown = rule.names;
  for (const format::Function& function : capture_.catalog.functions())
    unknown.erase(function.name);
  std::vector<Rule> rules;
  rules.reserve(unknown.size());
  for (const std::string_view name : unknown) {
    rules.push_back({rule.enable, Selector(SelectorForName(std::string(name)))});
  }
  if (!rules.empty()) probes_.Add(rules);
  const size_t count = capture_.selection.Apply(rule, capture_.catalog.functions());
  FollowSelection();
  return count;
}

std::vector<ListedFunction> Recorder::ListAll() const {
  std::vector<ListedFunction> listed;
  for (const format::Function& function : capture_.catalog.functions()) {
    listed.push_back({function, capture_.selection[function.id]});
  }
  return listed;
}

Snapshot Recorder::TakeSnapshot() {
  // Below this many, finding those that were called costs more than importing the rest.
  constexpr size_t kFewFunctions = 2000;
  if (!is_finished_) {
    Poll();
    FlushWhole(0);
  }
  const Selection& selection = capture_.selection;
  std::vector<bool> is_named(selection.size() > kFewFunctions ? selection.size() : 0);
  for (format::FunctionId id = 0; id < is_named.size(); ++id) {
    is_named[id] = selection.IsFrame(id) || selection[id] == State::kMuted;
  }
  return {.write = [ring = capture_.output.ring(), is_named = std::move(is_named),
                    end_ns = NowNs()](format::TraceWriter& writer) {
    (is_named.empty() ? ring : ring.WithOnlyCalledOr(is_named)).WriteTo(writer, end_ns);
  }};
}

void Recorder::FollowSelection() {
  for (RecordedProcess& process : processes_) process.FollowSelection();
  probes_.Update(/*waits=*/true);
}

}  // namespace hookline::recorder
