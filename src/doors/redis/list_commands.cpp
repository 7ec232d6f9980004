#include "doors/redis/call.h"

namespace koine::redis {

Family list_commands() { return {}; }

}  // namespace koine::redis
