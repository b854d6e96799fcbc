// Linked into an XRay build, whose flight data recorder (FDR) starts only through its API.
// With XRAY_FDR_CONFIG set, it records the whole run to a file. Otherwise it counts the zones.
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

#include <cstdio>
#include <cstdlib>

namespace {

unsigned long long zones = 0;

void Require(bool succeeded, const char* step) {
  if (succeeded) return;
  std::fprintf(stderr, "XRay failed to %s\n", step);
  std::_Exit(1);
}

void FinishRecording() {
  Require(__xray_log_finalize() == XRAY_LOG_FINALIZED, "finalize");
  Require(__xray_log_flushLog() == XRAY_LOG_FLUSHED, "flush");
}

[[gnu::constructor]] void Start() {
  if (const char* config = std::getenv("XRAY_FDR_CONFIG")) {
    Require(__xray_log_select_mode("xray-fdr") == XRAY_REGISTRATION_OK, "select FDR");
    Require(__xray_log_init_mode("xray-fdr", config) == XRAY_LOG_INITIALIZED, "start FDR");
    std::atexit(FinishRecording);
  } else {
    __xray_set_handler([](int32_t, XRayEntryType type) { zones += type == ENTRY ? 1 : 0; });
    std::atexit([] { std::fprintf(stderr, "%llu\n", zones); });
  }
  Require(__xray_patch() == SUCCESS, "patch");
}

}  // namespace
