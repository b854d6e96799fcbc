#include "probes/site_table.h"

#include <utility>

namespace hookline::recorder {
namespace {

void AddSitesOf(const ProbedFunction& function, std::map<uint64_t, ProbeSite>& sites) {
  sites[function.plan.entry].entered = &function;
  for (const uint64_t place : function.plan.return_places) sites.try_emplace(place);
  for (const ProbeExit& exit : function.plan.exits) {
    ProbeSite& site = sites[exit.address];
    if (site.left == nullptr || exit.is_own) site = {site.entered, &function, exit};
  }
}

}  // namespace

bool SiteTable::Update(const std::deque<ProbedFunction>& functions,
                       std::span<PlainModule* const> modules, bool hold_loader) {
  std::map<const PlainModule*, std::map<uint64_t, ProbeSite>> wanted;
  std::map<const PlainModule*, std::vector<format::FunctionId>> on;
  bool is_draining = false;
  for (const ProbedFunction& function : functions) {
    if (!function.is_on && function.open_zones.use_count() == 1) continue;
    is_draining |= !function.is_on;
    AddSitesOf(function, wanted[function.module]);
    if (function.is_on) on[function.module].push_back(function.id);
  }
  const bool has_any = !wanted.empty();
  const std::vector<ProbeExit> none;
  for (PlainModule* module : modules) {
    std::map<uint64_t, ProbeSite>& sites = wanted[module];
    SiteSet set = {.functions = std::move(on[module])};
    for (const ProbeExit& landing : has_any || hold_loader ? module->landings() : none) {
      const bool is_loader = landing.kind == ProbeExit::Kind::kLoader;
      if (!(is_loader ? hold_loader : has_any) || sites.contains(landing.address)) continue;
      sites[landing.address].exit = landing;
      set.holds_loader |= is_loader;
    }
    for (const auto& [address, site] : sites) {
      set.offsets.push_back(*module->code().OffsetOf(address));
      set.cookies.push_back(CookieOf(*module, address, site));
    }
    SiteSet& old = sets_[module];
    set.version =
        old.version + (set.cookies != old.cookies || set.functions != old.functions ? 1 : 0);
    old = std::move(set);
  }
  return is_draining;
}

uint64_t SiteTable::CookieOf(const PlainModule& module, uint64_t address, const ProbeSite& site) {
  const auto [entry, is_new] =
      indices_.try_emplace({&module, address, site.entered, site.left}, sites_.size());
  const uint32_t index = entry->second;
  if (is_new) sites_.push_back(site);
  ProbeExit& exit = sites_[index].exit;
  if (is_new && exit.kind == ProbeExit::Kind::kComputedJump &&
      !uprobes_.Describe(index, exit.jump)) {
    exit.kind = ProbeExit::Kind::kJump;
  }
  if (exit.kind == ProbeExit::Kind::kLoader) return index | PROBE_HOLDS;
  return index | (exit.IsJump() ? PROBE_IS_JUMP : 0);
}

const SiteSet* SiteTable::SitesOf(const PlainModule& module) const {
  const auto found = sets_.find(&module);
  return found != sets_.end() ? &found->second : nullptr;
}

const ProbeSite* SiteTable::Find(uint64_t cookie) const {
  const auto index = static_cast<uint32_t>(cookie);
  return index != 0 ? &sites_.at(index) : nullptr;
}

}  // namespace hookline::recorder
