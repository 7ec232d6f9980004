#include "admin/catalog/documents.h"
#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/version.h"
#include "core/host.h"
#include "core/list_name.h"

namespace koine::admin::rabbitmq {
namespace {

bool is_declarable_name(std::string_view name) {
  return !name.starts_with(reserved_prefix) && is_valid_queue_name(name) && is_utf8(name);
}

/// Whether declaring it with its arguments would make such a queue, as it would not a topic.
bool is_declarable(const Queue& queue) {
  const QueueSpec& spec = queue.spec;
  if (queue.is_retired || queue.list.is_private || spec.exclusive) return false;
  if (spec.kind == QueueKind::Topic || spec.order == PartitionOrder::ByKey) return false;
  return is_declarable_name(queue.name) && !(spec.implicit && queue.keeping);
}

class Export {
 public:
  Outcome go_on(const Call& call) {
    is_of_one_host_ = call.part_count() > 0;
    KOINE_TRY(host_tour_.go_on(
        call, [&] { return hosts_for(call, Role::Administrator); },
        [&](const std::string& name, Cursor& cursor) { return add_host(call, name, cursor); }));
    if (!is_of_one_host_) {
      const std::vector<std::string> hosts = catalog_of(call).host_names();
      KOINE_TRY(user_tour_.see_users(call, [&](const std::string& name, const User& user) {
        add("users", declaration_of(name, user));
        for (const std::string& host : hosts) {
          if (user.may_enter(host)) add("permissions", permissions_in(host, name, user));
        }
      }));
    }
    if (size_ > answer_size_max) {
      return bad_request("The definitions are longer than {} MiB. Export each host by itself.",
                         answer_size_max / mebibyte);
    }
    Reply reply = json_text_reply(text(call));
    if (const std::optional<std::string> file = call.text("download")) {
      reply.headers.emplace_back("Content-Disposition",
                                 "attachment; filename=" + percent_encoded(*file));
    }
    return reply;
  }

 private:
  Handled<> add_host(const Call& call, const std::string& name, Cursor& cursor) {
    Host* host = catalog_of(call).find_host(name);
    if (host == nullptr && !call.gate().has_host(name)) return {};
    if (host == nullptr && is_of_one_host_) return call.divert(name);
    if (host == nullptr)
      return conflict("Virtual host {} is served by another broker. Export each host by itself.",
                      in_quotes(name));
    const auto add_bindings_to = [&](const Destination& destination) {
      return sweep_bindings_to(call, destination, cursor, [&](const Binding& binding) {
        if (!binding.source->name.empty()) add("bindings", declaration_of(name, binding));
      });
    };
    const auto add_queue = [&](const Queue& queue) -> Handled<> {
      if (!is_declarable(queue)) return {};
      KOINE_TRY(add_bindings_to(queue));
      add("queues", declaration_of(name, queue));
      return {};
    };
    const auto add_exchange = [&](const Exchange& exchange) -> Handled<> {
      KOINE_TRY(add_bindings_to(exchange));
      if (is_declarable_name(exchange.name))
        add("exchanges", declaration_of(name, exchange.name, exchange.spec));
      return {};
    };
    KOINE_TRY(sweep(call, host->state().queues(), cursor.queue, add_queue));
    KOINE_TRY(sweep(call, host->state().exchanges(), cursor.exchange, add_exchange));
    KOINE_TRY(sweep_policies(call, name, cursor, [this](const Policy& it) { add_policy(it); }));
    if (!is_of_one_host_) add("vhosts", document_of(name, *catalog_of(call).find_entry(name)));
    return {};
  }

  void add_policy(const Policy& policy) {
    Json value = document_of(PolicyKey::of(policy), policy);
    if (!policy.is_operator) {
      add("policies", std::move(value));
      return;
    }
    value.erase("name");
    value.erase("vhost");
    add("parameters", {{"component", "operator_policy"},
                       {"name", policy.name},
                       {"vhost", policy.host},
                       {"value", std::move(value)}});
  }

  void add(std::string_view section, Json item) {
    if (size_ > answer_size_max) return;
    if (is_of_one_host_) item.erase("vhost");
    std::string& items = sections_[section];
    const std::string row = dumped(item);
    items.append(items.empty() ? "\n" : ",\n").append(row);
    size_ += row.size() + 2;
  }

  std::string text(const Call& call) {
    Json head{{"rabbit_version", rabbitmq_version},
              {"rabbitmq_version", rabbitmq_version},
              {"product_name", "Koine"},
              {"product_version", version()},
              {"rabbitmq_definition_format", is_of_one_host_ ? "single_virtual_host" : "cluster"}};
    for (const std::string_view section :
         {"parameters", "policies", "queues", "exchanges", "bindings"})
      sections_.try_emplace(section);
    if (is_of_one_host_) {
      head["original_vhost_name"] = call.part(0);
    } else {
      for (const std::string_view section :
           {"users", "permissions", "topic_permissions", "global_parameters"})
        sections_.try_emplace(section);
    }
    std::string whole = dumped(head);
    whole.pop_back();
    whole.reserve(size_ + 4 * kibibyte);
    for (const auto& [section, items] : sections_)
      whole.append(fmt::format(",\n\"{}\":[", section)).append(items).append("]");
    return std::move(whole) + "}\n";
  }

  bool is_of_one_host_ = false;
  Tour host_tour_;
  Tour user_tour_;
  std::map<std::string_view, std::string> sections_;
  std::size_t size_ = 0;
};

}  // namespace

Outcome export_definitions(Call& call) { return call.state<Export>().go_on(call); }

}  // namespace koine::admin::rabbitmq
