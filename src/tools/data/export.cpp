#include <fmt/core.h>

#include "tools/data/commands.h"
#include "tools/data/line_codec.h"
#include "tools/data/line_file.h"
#include "tools/data/stored_hosts.h"

namespace koine::data {

Result<Report> export_lines(const std::string& data_dir, const std::string& file) {
  const auto directory = DataDirectory::open(data_dir, DataDirectory::IfMissing::Fail);
  KOINE_TRY(directory);
  LineWriter out;
  KOINE_TRY(out.open(file));
  const item::Sink write = [&out](const item::Item& item) { return out.write(encode_line(item)); };
  KOINE_TRY(write(item::Start{}));
  Result<Report> report = read_hosts(*directory, data_dir, write);
  KOINE_TRY(report);
  for (const HostReport& host : report->hosts) KOINE_TRY(require_whole(host));
  KOINE_TRY(write(item::End{}));
  KOINE_TRY(out.finish());
  report->verdict = fmt::format("Messages exported: {}.", report->message_count());
  return report;
}

}  // namespace koine::data
