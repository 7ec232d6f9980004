#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tools/operate/policy_rules.h"
#include "tools/operate/server.h"

// The operator's commands, which are clients of the HTTP API. Empty text and a limit of 0 stand for
// an option that was not given.

namespace koine::operate {

struct Context;
using Action = std::function<Result<void>(Context&)>;

Result<void> run(const Server& server, bool wants_json, const Action& action);

struct QueuesOptions {
  std::string queue;
  std::string search;
  std::string sort;
  bool only_dead_letters = false;
};

Result<void> show_queues(Context& context, const QueuesOptions& options);

/// The messages of a queue that meet all of these.
struct Selection {
  std::string queue;
  std::string group{};
  std::vector<std::string> refs{};
  std::vector<std::string> ids{};
  std::string search{};
  std::string filter{};
  std::string selector{};
  std::string reason{};
  std::string from{};
};

struct PeekOptions {
  Selection selection;
  std::vector<std::string> states;
  std::uint64_t limit = 20;
  std::string cursor;
  bool all = false;
  bool full = false;
};

Result<void> peek(Context& context, const PeekOptions& options);

struct WhyOptions {
  std::string queue;
};

Result<void> why(Context& context, const WhyOptions& options);

struct TraceOptions {
  std::string id;
  std::string queue;
  std::string ref;
};

Result<void> trace(Context& context, const TraceOptions& options);

struct ClusterOptions {};

Result<void> show_cluster(Context& context, const ClusterOptions& options);

struct RedriveOptions {
  Selection selection;
  std::string to;
  std::uint64_t limit = 0;
  bool dry_run = false;
  bool bypass = false;
};

/// Reports what it did, even if it then fails.
Result<void> redrive(Context& context, const RedriveOptions& options);

struct PurgeOptions {
  std::string queue;
  std::string group;
  bool all_groups = false;
  bool delayed = false;
  bool yes = false;
};

Result<void> purge(Context& context, const PurgeOptions& options);

/// One message, by its ref or else by its id.
struct MessageOptions {
  std::string queue;
  std::string ref;
  std::string id;
  std::string group;
};

Result<void> delete_message(Context& context, const MessageOptions& options);
Result<void> cancel_message(Context& context, const MessageOptions& options);

struct GroupOptions {
  std::string queue;
  std::string group;
  std::string start;
  std::string filter;
  std::string selector;
};

Result<void> list_groups(Context& context, const GroupOptions& options);
Result<void> create_group(Context& context, const GroupOptions& options);
Result<void> delete_group(Context& context, const GroupOptions& options);

struct UserOptions {
  std::string name;
  bool full_rights = false;
  std::vector<std::string> tags;
  std::string default_host;
  /// Regular expressions.
  std::string configure;
  std::string write;
  std::string read;
};

Result<void> list_users(Context& context, const UserOptions& options);
Result<void> add_user(Context& context, const UserOptions& options);
Result<void> set_password(Context& context, const UserOptions& options);
Result<void> delete_user(Context& context, const UserOptions& options);
Result<void> grant(Context& context, const UserOptions& options);
Result<void> revoke(Context& context, const UserOptions& options);

struct PolicyOptions {
  std::string name;
  std::string pattern;
  std::string apply_to = "all";
  int priority = 0;
  std::vector<GivenRule> rules;
  std::string schema_registry;
};

Result<void> list_policies(Context& context, const PolicyOptions& options);
Result<void> show_policy(Context& context, const PolicyOptions& options);
Result<void> set_policy(Context& context, const PolicyOptions& options);
Result<void> delete_policy(Context& context, const PolicyOptions& options);

}  // namespace koine::operate
