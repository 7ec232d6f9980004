#include "access/arguments.h"
#include "access/equivalence.h"
#include "access/unique.h"
#include "base/base64.h"
#include "base/digest.h"
#include "base/percent.h"
#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/rabbitmq.h"
#include "wire/amqp10/values.h"

// A request is like one of HTTP: its subject is the method, and its `to` the path.
namespace koine::amqp10::rabbitmq {
namespace {

using Served = Result<Reply, Refusal>;

Reply respond(std::string status, std::string body = {}) {
  return {std::move(status), encode_map([](Writer& it) { it.entry("http:response", "1.1"); }),
          std::move(body)};
}

std::string status_of(const Refusal& refusal) {
  if (refusal.condition == condition::unauthorized) return "403";
  if (refusal.condition == condition::not_found) return "404";
  return refusal.condition == condition::precondition_failed ? "409" : "400";
}

Handled require_same(std::string_view name, std::string_view property) {
  if (property.empty()) return {};
  return refuse(condition::precondition_failed, "{} exists with another '{}'", in_quotes(name),
                property);
}

Handled check_new_name(std::string_view name) {
  if (!name.starts_with(reserved_prefix)) return {};
  return refuse(condition::unauthorized, "{} has the reserved prefix amq.", in_quotes(name));
}

Handled check_arguments(const Result<void, ArgumentFault>& applied) {
  if (applied) return {};
  return refuse(condition::invalid_field, "{}", in_quotes(applied.error().describe("it")));
}

Served describe_queue(HostHandle& handle, const std::string& name, const char* status) {
  KOINE_TRY(to_handled(handle.check_any_right(name), name));
  const Answer<QueueInfo> info = handle.find_queue(name);
  KOINE_TRY(to_handled(info, name));
  return respond(
      status, encode_map([&](Writer& writer) {
        const QueueSpec& spec = *info->spec;
        put_entries(writer, {{"name", {name}},
                             {"vhost", {handle.host_name()}},
                             {"durable", {spec.durable}},
                             {"auto_delete", {spec.auto_delete}},
                             {"exclusive", {spec.exclusive}},
                             {"type", {std::string(type_name_of(type_of(spec)))}},
                             {"arguments", {spec.arguments}},
                             {"message_count", {info->ready_count}},
                             {"consumer_count", {static_cast<std::uint32_t>(info->consumer_count)}},
                             {"leader", {"koine"}}});
        writer.entry("replicas", std::vector<std::string_view>{"koine"});
      }));
}

Served declare_queue(HostHandle& handle, std::string name, const Item& body) {
  KOINE_TRY(check_new_name(name));
  if (name.empty()) name = unique_name("amq.gen-");
  QueueSpec spec{.durable = body.find("durable").as_bool().value_or(true),
                 .exclusive = body.find("exclusive").as_bool() == true,
                 .auto_delete = body.find("auto_delete").as_bool() == true,
                 .arguments = ValueReader().read_table(body.find("arguments"))};
  default_queue_type(spec, handle.default_type());
  KOINE_TRY(check_arguments(apply_queue_arguments(spec)));
  KOINE_TRY(to_handled(handle.check_declare_queue(name, spec), name));
  const Answer<QueueInfo> found = handle.find_queue(name);
  if (!found && found.error() == Error::QueueNotFound) {
    KOINE_TRY(to_handled(handle.create_queue(name, spec), name));
    return describe_queue(handle, name, "201");
  }
  KOINE_TRY(to_handled(found, name));
  KOINE_TRY(require_same(name, difference(spec, *found->spec)));
  return describe_queue(handle, name, "200");
}

Served report_count(const Answer<std::uint64_t>& count, std::string_view name) {
  KOINE_TRY(to_handled(count, name));
  return respond("200", encode_map([&count](Writer& it) { it.entry("message_count", *count); }));
}

Served on_queue(HostHandle& handle, std::string_view method, const std::string& name,
                const Item& body) {
  if (method == "GET") return describe_queue(handle, name, "200");
  if (method == "PUT") return declare_queue(handle, name, body);
  const Answer<std::uint64_t> count = handle.delete_queue(name);
  return report_count(!count && count.error() == Error::QueueNotFound ? 0U : count, name);
}

Served on_exchange(HostHandle& handle, std::string_view method, const std::string& name,
                   const Item& body) {
  if (method == "DELETE") {
    KOINE_TRY(check_new_name(name));
    const Answer<void> deleted = handle.delete_exchange(name);
    if (deleted || deleted.error() == Error::ExchangeNotFound) return respond("204");
    return to_refusal(deleted.error(), name);
  }
  const std::string_view type = body.find("type").as_text().value_or("direct");
  if (!is_exchange_type(type))
    return refuse(condition::invalid_field, "unknown exchange type {}", in_quotes(type));
  ExchangeSpec spec{.durable = body.find("durable").as_bool().value_or(true),
                    .auto_delete = body.find("auto_delete").as_bool() == true,
                    .internal = body.find("internal").as_bool() == true,
                    .arguments = ValueReader().read_table(body.find("arguments"))};
  KOINE_TRY(check_arguments(apply_exchange_arguments(type, spec)));
  KOINE_TRY(to_handled(handle.check_declare_exchange(name, spec), name));
  if (const auto found = handle.find_exchange(name)) {
    KOINE_TRY(require_same(name, difference(spec, **found)));
  } else {
    KOINE_TRY(check_new_name(name));
    KOINE_TRY(to_handled(handle.create_exchange(name, spec), name));
  }
  return respond("204");
}

Served bind(HostHandle& handle, const Item& body) {
  const auto exchange = body.find("destination_exchange").as_text();
  const BindingSpec binding{
      body.find("source").as_text().value_or(""),
      exchange.value_or(body.find("destination_queue").as_text().value_or("")),
      exchange.has_value(), body.find("binding_key").as_text().value_or(""),
      ValueReader().read_table(body.find("arguments"))};
  if (binding.exchange.empty())
    return refuse(condition::unauthorized, "the default exchange takes no bindings");
  KOINE_TRY(to_handled(handle.bind(binding),
                       fmt::format("{} to {}", binding.exchange, binding.destination)));
  return respond("204");
}

/// Stands for a binding's arguments in its path.
std::string digest_of(const Table& arguments) {
  if (arguments.empty()) return {};
  return encode_base64(view_of(sha256(written([&](Writer& it) { put_entries(it, arguments); }))));
}

/// `fields` is like `src=x;dstq=q;key=k;args=`, or has `&` between them.
Served on_bindings(HostHandle& handle, std::string_view method, std::string fields) {
  std::ranges::replace(fields, ';', '&');
  std::map<std::string, std::string, std::less<>> asked;
  for (std::string_view rest = fields; auto field = take_form_field(rest);)
    asked[field->name] = field->value;
  const bool to_exchange = asked.contains("dste");
  BindingSpec named{asked["src"], asked[to_exchange ? "dste" : "dstq"], to_exchange, asked["key"]};
  std::vector<Table> matches;
  handle.for_each_binding(named.exchange, [&](const BindingSpec& it) {
    if (it.destination == named.destination && it.to_exchange == to_exchange &&
        it.key == named.key) {
      matches.push_back(it.arguments);
    }
  });
  Array listing;
  for (const Table& arguments : matches) {
    const std::string digest = digest_of(arguments);
    named.arguments = arguments;
    if (method == "DELETE" && digest == asked["args"])
      KOINE_TRY(to_handled(handle.unbind(named), named.exchange));
    const std::string location =
        fmt::format("/bindings/src={};{}={};key={};args={}", percent_encoded(named.exchange),
                    to_exchange ? "dste" : "dstq", percent_encoded(named.destination),
                    percent_encoded(named.key), percent_encoded(digest));
    listing.push_back({Table{{"source", {asked["src"]}},
                             {to_exchange ? "destination_exchange" : "destination_queue",
                              {std::string(named.destination)}},
                             {"binding_key", {asked["key"]}},
                             {"arguments", {arguments}},
                             {"location", {location}}}});
  }
  if (method == "DELETE") return respond("204");
  return respond("200", written([&listing](Writer& it) { put_value(it, {listing}); }));
}

Served serve_request(HostHandle& handle, std::string_view method, std::string_view path,
                     const Item& body) {
  constexpr std::string_view bindings = "/bindings";
  constexpr std::size_t request_size_max = 64 * kibibyte;
  if (path.size() + body.data.size() > request_size_max) {
    return refuse(condition::limit_exceeded, "a request may have {} bytes", request_size_max);
  }
  if (method == "POST" && path == bindings) return bind(handle, body);
  if ((method == "GET" && path.starts_with("/bindings?")) ||
      (method == "DELETE" && path.starts_with("/bindings/"))) {
    return on_bindings(handle, method, std::string(path.substr(bindings.size() + 1)));
  }
  const std::vector<std::string> parts = split_path(path);
  const bool changes = method == "PUT" || method == "DELETE";
  if (parts.size() == 2 && parts[0] == "queues" && (changes || method == "GET")) {
    return on_queue(handle, method, parts[1], body);
  }
  if (parts.size() == 2 && parts[0] == "exchanges" && changes && !parts[1].empty()) {
    return on_exchange(handle, method, parts[1], body);
  }
  if (parts.size() == 3 && parts[0] == "queues" && parts[2] == "messages" && method == "DELETE") {
    return report_count(handle.purge_queue(parts[1]), parts[1]);
  }
  return refuse(condition::not_implemented, "{} {} is not supported", in_quotes(method),
                in_quotes(path));
}

class ManagementNode final : public NodeInlet {
 public:
  using NodeInlet::NodeInlet;

 private:
  std::optional<Reply> serve(const Incoming& request, Transaction*) override {
    const Served served = serve_request(host(), request.properties.subject.value_or(""),
                                        request.properties.to.value_or(""), request.value);
    if (served) return *served;
    if (served.error().is_stall()) return std::nullopt;
    return respond(status_of(served.error()), encode(served.error().description));
  }
};

}  // namespace

Opened open_management(const Attaching& attaching) {
  std::unique_ptr<Endpoint> endpoint;
  if (attaching.attach.is_receiver) {
    endpoint = std::make_unique<ReplyOutlet>(attaching);
  } else {
    endpoint = std::make_unique<ManagementNode>(attaching);
  }
  const std::string properties = encode_map([](Writer& it) { it.entry(Symbol{"paired"}, true); });
  endpoint->answer({.source = attaching.attach.source,
                    .target = attaching.attach.target,
                    .properties = {properties}});
  return endpoint;
}

}  // namespace koine::amqp10::rabbitmq
