#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <limits>
#include <utility>

#include "bindings.h"
#include "columns.h"
#include "conversions.h"
#include "hookline/db/excerpt.h"
#include "hookline/db/export.h"
#include "hookline/db/results.h"
#include "hookline/viewer/html_export.h"
#include "shared_database.h"

namespace hookline::python {
namespace {

namespace py = pybind11;
using Path = std::filesystem::path;
using Paths = std::vector<Path>;

int64_t Percentile(py::handle on_progress, SharedDatabase& shared, double percent) {
  return shared.Run(on_progress, [&](const db::Database& database, const Job&) {
    return database.FramePercentile(percent);
  });
}

py::list Profile(py::handle on_progress, SharedDatabase& shared, const std::string& view,
                 py::handle scope, const std::string& function, int32_t top, int64_t command_id) {
  const db::ViewRequest request = {.view = view,
                                   .scope = ToScope(scope),
                                   .function = function,
                                   .top = top,
                                   .command_id = command_id};
  const auto read = [&](const db::Database& database, const Job& job) {
    db::Table table = db::View(database, request);
    return Columns(table, std::numeric_limits<size_t>::max(), job);
  };
  return shared.Run(on_progress, read).Finish();
}

py::dict Report(py::handle on_progress, SharedDatabase& shared, int32_t top) {
  const auto summarize = [&](const db::Database& database, const Job&) {
    return db::SectionsOf(db::Summarize(database, top));
  };
  py::dict sections;
  for (const db::Section& section : shared.Run(on_progress, summarize)) {
    sections[ToText(section.name)] = Columns(section).Finish();
  }
  return sections;
}

py::list Why(py::handle on_progress, SharedDatabase& shared, py::handle subject, double percentile,
             py::handle frame_ids) {
  const db::WhyQuestion question = {ToSubject(subject), percentile, ToRanges(frame_ids)};
  const auto explain = [&](const db::Database& database, const Job&) {
    return Columns(db::SectionOf(db::Why(database, question)));
  };
  return shared.Run(on_progress, explain).Finish();
}

py::list Diff(py::handle on_progress, SharedDatabase& before, SharedDatabase& after,
              py::handle subject, double from_percent) {
  const auto compare = [&, subject = ToSubject(subject)](const Job& job) {
    // In one order for all callers, so that no two wait for each other.
    const bool in_order = std::less()(&before, &after);
    const SharedDatabase::Turn first(in_order ? before : after, job);
    const SharedDatabase::Turn second(in_order ? after : before, job);
    return Columns(db::SectionOf(db::Diff(*(in_order ? first : second),
                                          *(in_order ? second : first), subject, from_percent)));
  };
  if (&before == &after) throw py::value_error("a capture is compared with itself");
  return Job::Run(on_progress, compare).Finish();
}

db::CheckPlan PlanOf(py::handle request, bool saves_baseline) {
  return db::PlanCheck({.subject = ToSubject(request.attr("subject")),
                        .has_warm_up = !request.attr("subject").attr("warm_up").is_none(),
                        .has_clock = !request.attr("subject").attr("clock").is_none(),
                        .percentile = Field<std::optional<double>>(request, "percentile"),
                        .limit_ns = Field<std::optional<int64_t>>(request, "limit_ns"),
                        .other_limits_ns = Field<std::vector<std::pair<double, int64_t>>>(
                            request, "other_limits_ns"),
                        .max_regression = Field<std::optional<double>>(request, "max_regression"),
                        .baselines = Field<Paths>(request, "baselines"),
                        .config = Field<std::optional<Path>>(request, "config"),
                        .saves_baseline = saves_baseline});
}

db::ImportOptions OptionsFor(const db::FrameRule& frames, Job& job) {
  return {.frames = frames, .progress = job.progress(), .is_cancelled = [&job] {
            return job.is_cancelled();
          }};
}

py::tuple Check(py::handle on_progress, const Paths& files, py::handle frames, py::handle request) {
  const std::vector<db::Finding> findings = Job::Run(
      on_progress, [&, plan = PlanOf(request, false), rule = ToFrameRule(frames)](Job& job) {
        return db::Check(files, plan, OptionsFor(rule, job));
      });
  const auto plainly = [](std::string_view text) { return std::string(text); };
  return py::make_tuple(db::ExitStatusOf(findings), ToText(db::TextOf(findings, plainly)),
                        Columns(db::SectionOf(findings)).Finish());
}

void SaveBaseline(py::handle on_progress, const Paths& files, py::handle frames, py::handle request,
                  const Path& output) {
  Job::Await(on_progress, [&, plan = PlanOf(request, true), rule = ToFrameRule(frames)](Job& job) {
    db::SaveBaseline(files, plan.rules, output, OptionsFor(rule, job));
  });
}

void Export(py::handle on_progress, SharedDatabase& shared, const std::string& format,
            py::handle scope, const Path& output) {
  Job::Await(on_progress, [&, scope = ToScope(scope)](const Job& job) {
    db::Export(*SharedDatabase::Turn(shared, job), scope, db::ExportFormatNamed(format), output);
  });
}

void ExportHtml(py::handle on_progress, SharedDatabase& shared, py::handle request,
                const Path& output) {
  viewer::HtmlOptions options = {.page = Field<Path>(request, "page"),
                                 .title = Field<std::string>(request, "title"),
                                 .address = Field<std::string>(request, "address"),
                                 .scope = ToScope(request.attr("scope")),
                                 .with_sources = Field<bool>(request, "with_sources")};
  Job::Await(on_progress, [&](Job& job) {
    options.progress = job.progress();
    viewer::ExportHtml(*SharedDatabase::Turn(shared, job), options, output);
  });
}

uint64_t LeastExcerptBytes(py::handle on_progress, SharedDatabase& shared, py::handle scope) {
  return shared.Run(on_progress,
                    [scope = ToScope(scope)](const db::Database& database, const Job&) {
                      return db::LeastExcerptBytes(database, scope);
                    });
}

}  // namespace

void BindAnalyses(py::module_& module) {
  module.def("view_names", db::ViewNames);
  module.def("percentile", Percentile);
  module.def("profile", Profile);
  module.def("report", Report);
  module.def("why", Why);
  module.def("diff", Diff);
  module.def("check", Check);
  module.def("save_baseline", SaveBaseline);
  module.def("export", Export);
  module.def("export_html", ExportHtml);
  module.def("least_excerpt_bytes", LeastExcerptBytes);
}

}  // namespace hookline::python
