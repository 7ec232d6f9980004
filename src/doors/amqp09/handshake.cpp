#include "doors/amqp09/handshake.h"

#include "access/arguments.h"
#include "access/credentials.h"
#include "base/version.h"

namespace koine::amqp09 {
namespace {

Table server_properties(const Profile& profile) {
  Table capabilities;
  for (const char* name : {"publisher_confirms", "exchange_exchange_bindings", "basic.nack",
                           "consumer_cancel_notify", "connection.blocked", "consumer_priorities",
                           "authentication_failure_close", "per_consumer_qos", "direct_reply_to"}) {
    capabilities.push_back({name, {true}});
  }
  Table properties{{"cluster_name", {"koine"}},
                   {"copyright", {"Copyright (c) The Koine authors"}},
                   {"information", {"This is Koine, under the MIT licence"}},
                   {"platform", {"C++"}},
                   {"koine_version", {std::string(version())}}};
  // Clients choose behaviour by these two: kombu, for one, how it sets a prefetch. So the version
  // that is RabbitMQ's dialect gives the product and release whose behaviour it has.
  const bool is_rabbitmq_dialect = profile.offers_capabilities;
  properties.push_back({"product", {is_rabbitmq_dialect ? "RabbitMQ" : "Koine"}});
  properties.push_back(
      {"version", {std::string(is_rabbitmq_dialect ? rabbitmq_version : version())}});
  if (profile.offers_capabilities) properties.push_back({"capabilities", {capabilities}});
  return properties;
}

template <typename T>
const T* typed_field(const Table& table, std::string_view name) {
  const Value* value = find_field(table, name);
  return value != nullptr ? value->get_if<T>() : nullptr;
}

bool has_capability(const Table& client_properties, std::string_view name) {
  const auto* capabilities = typed_field<Table>(client_properties, "capabilities");
  const bool* flag = capabilities != nullptr ? typed_field<bool>(*capabilities, name) : nullptr;
  return flag != nullptr && *flag;
}

std::optional<Credentials> parse_amqplain(ByteView response) {
  const Table table = RawTable{response}.decode();
  const auto* user = typed_field<std::string>(table, "LOGIN");
  const auto* password = typed_field<std::string>(table, "PASSWORD");
  if (user == nullptr || password == nullptr) return std::nullopt;
  return Credentials{*user, *password};
}

Refusal refusal_of(Denial denial, std::string_view host, std::string_view user) {
  using enum ReplyCode;
  switch (denial) {
    case Denial::NoSuchHost: return connection_error(NotAllowed, "vhost {} not found", host);
    case Denial::HostForbidden:
      return connection_error(NotAllowed, "access to vhost '{}' refused for user '{}'", host, user);
    case Denial::TooManyConnections:
      return connection_error(NotAllowed, "connection refused: node connection limit is reached");
  }
  KOINE_UNREACHABLE();
}

}  // namespace

void Handshake::start() {
  const Profile& profile = *session_.profile;
  write_method(session_.link.out(), 0,
               ConnectionStart{.version_major = profile.dialect.version_major,
                               .version_minor = profile.dialect.version_minor,
                               .server_properties = {encode_table(server_properties(profile))},
                               .mechanisms = {"PLAIN AMQPLAIN"},
                               .locales = {"en_US"}});
}

Verdict Handshake::on_method(ByteView payload) {
  const MethodId id = peek_method_id(payload);
  if (id != expected_) {
    return connection_error(ReplyCode::CommandInvalid, "expected method {}.{}, got {}.{}",
                            expected_ >> 16, expected_ & 0xffff, id >> 16, id & 0xffff);
  }
  const auto handle = [this](const auto& method) { return on(method); };
  if (id == ConnectionStartOk::id) return with_method<ConnectionStartOk>(payload, handle);
  if (id == ConnectionTuneOk::id) return with_method<ConnectionTuneOk>(payload, handle);
  return with_method<ConnectionOpen>(payload, handle);
}

Verdict Handshake::on(const ConnectionStartOk& method) {
  if (method.mechanism != "PLAIN" && method.mechanism != "AMQPLAIN") {
    return connection_error(ReplyCode::CommandInvalid, "unknown authentication mechanism '{}'",
                            method.mechanism);
  }
  const std::optional<Credentials> credentials = method.mechanism == "PLAIN"
                                                     ? parse_sasl_plain(method.response.bytes)
                                                     : parse_amqplain(method.response.bytes);
  if (!credentials) {
    return connection_error(ReplyCode::SyntaxError, "the {} response is malformed",
                            method.mechanism);
  }
  const auto principal = session_.gate.log_in(login_, credentials->user, credentials->password);
  const Table properties = method.client_properties.decode();
  session_.profile = &profile_for_client(*session_.profile, properties);
  if (!principal) {
    if (principal.error() == LoginDenial::Pending) return Refusal{Refusal::Scope::Wait};
    if (!has_capability(properties, "authentication_failure_close"))
      return Refusal{Refusal::Scope::Socket};
    return connection_error(ReplyCode::AccessRefused,
                            "Login was refused using authentication mechanism {}. For details see "
                            "the broker logfile.",
                            method.mechanism);
  }
  principal_ = *principal;
  if (const Value* name = find_field(properties, "connection_name"))
    client_name_ = to_text(*name).value_or("");
  session_.hears_cancel = has_capability(properties, "consumer_cancel_notify");
  session_.hears_blocked = has_capability(properties, "connection.blocked");
  write_method(session_.link.out(), 0,
               ConnectionTune{session_.gate.limits().channels, frame_size_max,
                              session_.profile->heartbeat_seconds});
  expected_ = ConnectionTuneOk::id;
  return {};
}

Verdict Handshake::on(const ConnectionTuneOk& method) {
  // 0 means that the client has no limit of its own.
  const std::uint16_t channel_limit = session_.gate.limits().channels;
  const std::uint16_t channel_max = method.channel_max == 0 ? channel_limit : method.channel_max;
  const std::uint32_t frame_max = method.frame_max == 0 ? frame_size_max : method.frame_max;
  if (frame_max < frame_size_min) {
    return connection_error(
        ReplyCode::NotAllowed,
        "negotiated frame_max = {} is lower than the minimum allowed value ({})", frame_max,
        frame_size_min);
  }
  if (frame_max > frame_size_max) {
    return connection_error(
        ReplyCode::NotAllowed,
        "negotiated frame_max = {} is higher than the maximum allowed value ({})", frame_max,
        frame_size_max);
  }
  if (channel_max > channel_limit) {
    return connection_error(
        ReplyCode::NotAllowed,
        "negotiated channel_max = {} is higher than the maximum allowed value ({})", channel_max,
        channel_limit);
  }
  session_.channel_max = channel_max;
  session_.frame_max = frame_max;
  heartbeat_ = std::chrono::seconds(method.heartbeat_seconds);
  expected_ = ConnectionOpen::id;
  return {};
}

Verdict Handshake::on(const ConnectionOpen& method) {
  auto host = session_.gate.open(*principal_, method.virtual_host, session_.link);
  if (!host) return refusal_of(host.error(), method.virtual_host, principal_->name());
  session_.host = std::move(*host);
  session_.host->set_client_name(std::exchange(client_name_, {}));
  write_method(session_.link.out(), 0, ConnectionOpenOk{});
  session_.link.establish({.send_interval = Duration(heartbeat_) / 2,
                           .beat = heartbeat_frame,
                           .silence_max = 2 * heartbeat_});
  return {};
}

}  // namespace koine::amqp09
