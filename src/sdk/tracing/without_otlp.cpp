#include "koine/error.h"
#include "koine/tracing.h"

namespace koine::sdk {

#if !KOINE_SDK_OTLP
// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is the header's.
std::shared_ptr<Tracer> otlp_tracer(OtlpOptions) {
  throw Error("this build has no OTLP exporter; build it with -DKOINE_SDK_OTLP=ON");
}
#endif

}  // namespace koine::sdk
