#include <algorithm>

#include "base/base64.h"
#include "base/utf8.h"
#include "envelope/json_scanner.h"
#include "message/text_headers.h"
#include "tools/client/terminal.h"
#include "tools/jobs/connecting.h"
#include "tools/jobs/drain.h"

namespace koine::jobs {
namespace {

/// The members of an object that hold all of `body` under `name`.
std::string body_members(std::string_view name, ByteView body) {
  if (is_utf8(body)) return fmt::format(R"("{}":{})", name, client::json_string(body));
  return fmt::format(R"("{0}":"{1}","{0}_encoding":"base64")", name, encode_base64(body));
}

/// The body itself where that is one line of text, and never with a byte lost.
std::string plain_line(ByteView body) {
  const bool has_controls = std::ranges::any_of(
      body, [](unsigned char it) { return (it < ' ' && it != '\t') || it == 0x7F; });
  if (!has_controls && !envelope::is_blank(body) && is_utf8(body)) return std::string(body);
  envelope::JsonScanner json(body);
  json.value();
  if (!json.finish()) return fmt::format("{{{}}}", body_members("raw", body));
  std::string compact;
  envelope::append_compact(compact, body);
  return compact;
}

std::string json_line(const sdk::Delivery& delivery) {
  const sdk::Parcel& parcel = delivery.parcel;
  std::string headers;
  for_each_text_header(
      parcel.properties, [&](std::string_view name, std::optional<ByteView> value) {
        headers += fmt::format("{}{}:{}", headers.empty() ? "" : ",", client::json_string(name),
                               value ? client::json_string(*value) : "null");
      });
  return fmt::format(R"({{{},"headers":{{{}}},"key":{},"redeliveries":{}}})",
                     body_members("body", parcel.body), headers,
                     parcel.key ? client::json_string(*parcel.key) : "null", delivery.redeliveries);
}

}  // namespace

Result<void> receive(const ReceiveOptions& options) {
  Result<sdk::Connection> connection = connect(options.from.url);
  KOINE_TRY(connection);
  const auto print = [&](std::span<const sdk::Delivery> batch) {
    std::string lines;
    for (const sdk::Delivery& delivery : batch) {
      lines += (options.json ? json_line(delivery) : plain_line(delivery.parcel.body)) + '\n';
    }
    return client::write_out(lines);
  };
  const Result<Drained> drained = drain(*connection, options.from.queue, options.limits, print);
  KOINE_TRY(drained);
  if (drained->count >= options.limits.count) return {};
  return Failure{fmt::format("only {} of {} came", drained->count,
                             client::count_of_messages(options.limits.count))};
}

}  // namespace koine::jobs
