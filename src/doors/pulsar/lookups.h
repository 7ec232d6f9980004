#pragma once

#include "doors/pulsar/client.h"
#include "doors/pulsar/schemas.h"

// The questions about topics, which need neither a producer nor a consumer. Each answers its own
// errors where its answer has room for one.

namespace koine::pulsar {

Handled<> serve(Client& client, const AskPartitions& command);
Handled<> serve(Client& client, const Lookup& command);
Handled<> serve(Client& client, const AskTopics& command);
Handled<> serve(Client& client, const AskSchema& command);
Handled<> serve(Client& client, const AddSchema& command);

/// 0 for a plain topic, for a partition, and for a topic that is yet to be made.
[[nodiscard]] Handled<std::uint32_t> partition_count_of(Client& client, std::string_view topic,
                                                        bool may_be_missing);
/// With no version, the latest.
[[nodiscard]] Handled<StoredSchema> schema_of(Client& client, std::string_view name,
                                              std::optional<ByteView> version);
/// The binary listener, plain or with TLS, on `host` unless another is advertised. Nothing if it is
/// off.
[[nodiscard]] std::optional<std::string> service_url(const Client& client, const std::string& host,
                                                     bool has_tls);

}  // namespace koine::pulsar
