#include "doors/redis/call.h"

namespace koine::redis {

Family script_commands() { return {}; }

}  // namespace koine::redis
