#include <fmt/core.h>

#include "tools/data/commands.h"
#include "tools/data/line_codec.h"
#include "tools/data/line_file.h"
#include "tools/data/stored_hosts.h"

namespace koine::data {

Result<Report> export_lines(const Storage& storage, const std::string& file) {
  LineWriter out;
  KOINE_TRY(out.open(file));
  // Data that cannot be opened gives no line at all.
  bool has_begun = false;
  const item::Sink write = [&](const item::Item& item) -> Result<void> {
    if (!std::exchange(has_begun, true)) KOINE_TRY(out.write(encode_line(item::Start{})));
    return out.write(encode_line(item));
  };
  Result<Report> report = read_hosts(storage, write);
  KOINE_TRY(report);
  for (const HostReport& host : report->hosts) KOINE_TRY(require_whole(host, storage));
  KOINE_TRY(write(item::End{}));
  KOINE_TRY(out.finish());
  report->verdict = fmt::format("Messages exported: {}.", report->message_count());
  return report;
}

}  // namespace koine::data
