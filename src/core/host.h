#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/browser.h"
#include "core/dead_letters.h"
#include "core/delays.h"
#include "core/dispatcher.h"
#include "core/group_expiry.h"
#include "core/key_expiry.h"
#include "core/lists.h"
#include "core/reclaimer.h"
#include "core/redrives.h"

namespace koine {

struct HostOptions {
  std::string name;
  HostLimits limits;
  /// Created if they are missing.
  std::vector<std::pair<std::string, ExchangeSpec>> builtin_exchanges;
  /// May be null.
  std::shared_ptr<const Policies> policies;
  TokenRule tokens;
};

/// One virtual host. It changes at once when it is called, and tells each caller the barrier that
/// its answer must wait for. It has no clock, thread or file of its own.
class Host {
 public:
  /// Recovers the host from `journal`. Whoever owns `now` keeps it current.
  /// Requires: `journal`, `codecs` and `now` outlive the host.
  static Result<std::unique_ptr<Host>> open(Journal& journal, HostOptions options,
                                            const Codecs& codecs, const Now& now);
  /// The same in two steps, for a state that follows its journal long before it is claimed.
  /// Requires: `state` outlives the replay.
  [[nodiscard]] static Journal::Replay replay_into(State& state);
  static Result<std::unique_ptr<Host>> open_replayed(Journal& journal, const Journal::Claim& claim,
                                                     std::unique_ptr<State> state,
                                                     HostOptions options, const Codecs& codecs,
                                                     const Now& now);

  /// The host's share of one turn of the loop: dispatch, one commit, and a slice of housekeeping.
  void advance();
  /// When `advance` next has work, unless the host is called first.
  [[nodiscard]] Instant deadline() const;
  /// Changes when a barrier may have been reached, or a request that was `Busy` may succeed.
  [[nodiscard]] std::uint64_t progress() const {
    return recorder_.progress() + loader_.progress() + dispatcher_.progress();
  }
  /// Once set, no barrier will be reached again.
  [[nodiscard]] const std::optional<Failure>& failure() const { return recorder_.failure(); }

  /// Begins a clean stop, which `advance` completes. Clients may then only leave.
  void stop();
  [[nodiscard]] bool has_stopped() const;

  [[nodiscard]] const std::string& name() const { return options_.name; }
  [[nodiscard]] const Codecs& codecs() const { return codecs_; }
  [[nodiscard]] const Now& now() const { return now_; }
  /// Unlike that of any client before, even across restarts.
  [[nodiscard]] ClientId new_client() { return ++last_client_; }

  [[nodiscard]] State& state() { return *state_; }
  [[nodiscard]] Recorder& recorder() { return recorder_; }
  [[nodiscard]] Dispatcher& dispatcher() { return dispatcher_; }
  [[nodiscard]] Loader& loader() { return loader_; }
  [[nodiscard]] Roster& roster() { return roster_; }
  [[nodiscard]] Leases& leases() { return leases_; }
  [[nodiscard]] Publisher& publisher() { return publisher_; }
  [[nodiscard]] Topology& topology() { return topology_; }
  [[nodiscard]] Redrives& redrives() { return redrives_; }
  [[nodiscard]] Ageing& ageing() { return ageing_; }
  [[nodiscard]] GroupExpiry& group_expiry() { return group_expiry_; }
  [[nodiscard]] Lists& lists() { return lists_; }
  [[nodiscard]] const Context& context() const { return context_; }

 private:
  Host(Journal& journal, const Journal::Claim& claim, std::unique_ptr<State> state,
       HostOptions options, const Codecs& codecs, const Now& now);

  void resume(Queue& queue);

  const HostOptions options_;
  const Codecs& codecs_;
  const Now& now_;
  std::unique_ptr<State> state_;
  Recorder recorder_;
  Loader loader_;
  Agenda agenda_;
  History history_;
  Meter meter_;
  Parties parties_;
  const Context context_;
  Roster roster_{context_};
  Leases leases_{context_, roster_};
  Retention retention_{context_};
  Logs logs_{context_};
  Ageing ageing_{context_, leases_};
  Dispatcher dispatcher_{context_, roster_, leases_, retention_};
  Topology topology_;
  Publisher publisher_{context_, logs_, ageing_, topology_};
  Redrives redrives_{context_, publisher_, dispatcher_};
  Delays delays_{context_, publisher_};
  DeadLetters dead_letters_{context_, publisher_, topology_};
  Lists lists_{context_, topology_, publisher_, options_.tokens};
  GroupExpiry group_expiry_{context_, topology_};
  KeyExpiry key_expiry_{context_};
  Reclaimer reclaimer_;
  ClientId last_client_;
  bool stopping_ = false;
};

}  // namespace koine
