#include <fmt/format.h>

#include "base/text.h"
#include "tools/client/terminal.h"
#include "tools/client/units.h"
#include "tools/operate/context.h"
#include "tools/operate/message_text.h"
#include "tools/operate/scan.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

constexpr std::uint64_t messages_per_call = 1000;
/// Rows are held until there are this many, so that they line up.
constexpr std::size_t rows_per_table = 1000;

/// Prints messages as they come, so that a long queue takes no more memory than a short one.
class Listing {
 public:
  Listing(const Context& context, const PeekOptions& options, Scan& scan)
      : context_(context), options_(options), scan_(scan) {}

  [[nodiscard]] std::uint64_t count() const { return count_; }

  Result<void> add(Json& messages) {
    std::string text;
    for (Json& message : messages) {
      if (context_.wants_json) {
        text += fmt::format("{}\n  {}", count_ == 0 ? json_start : ",", ascii_json(message));
      } else if (options_.full) {
        text += (count_ == 0 ? "" : "\n") + whole_message(context_.screen, message);
      } else {
        rows_.push_back(std::move(message));
      }
      ++count_;
    }
    if (rows_.size() >= rows_per_table) text += take_table();
    if (!text.empty()) scan_.hide_progress();
    return client::write_out(text);
  }

  Result<void> finish() {
    scan_.hide_progress();
    if (!context_.wants_json) return client::write_out(take_table() + closing_words());
    return client::write_out(
        fmt::format("{}],\"next\":{},\"scanned\":{}}}\n", count_ == 0 ? json_start : "\n",
                    scan_.is_finished() ? "null" : ascii_json(scan_.cursor()), scan_.scanned()));
  }

 private:
  static constexpr std::string_view json_start = R"({"messages":[)";

  std::string take_table() {
    return brief_messages(context_.screen, std::exchange(rows_, Json::array()));
  }

  [[nodiscard]] std::string closing_words() const {
    if (!scan_.is_finished()) {
      // Not wrapped, so that the cursor can be copied.
      return fmt::format("{}For the next page, add: --cursor {}\n", count_ == 0 ? "" : "\n",
                         printable(scan_.cursor()));
    }
    if (count_ > 0) return {};
    const std::string place = place_label(options_.selection.queue, options_.selection.group);
    if (!options_.cursor.empty()) return "There are no more.\n";
    if (!has_conditions(options_.selection) && options_.states.empty()) {
      return context_.screen.paragraph(fmt::format("There are no messages in {}.", place));
    }
    return context_.screen.paragraph(fmt::format("No message in {} matches.", place));
  }

  const Context& context_;
  const PeekOptions& options_;
  Scan& scan_;
  Json rows_ = Json::array();
  std::uint64_t count_ = 0;
};

Request peek_request(const PeekOptions& options) {
  Query query = query_of(options.selection);
  add_given(query, "state", fmt::format("{}", fmt::join(options.states, ",")));
  if (options.full) query.push_back({"body_size", std::to_string(gibibyte)});
  return {.path = queue_path(options.selection.queue, "/messages"), .query = std::move(query)};
}

}  // namespace

Result<void> peek(Context& context, const PeekOptions& options) {
  const std::uint64_t wanted = options.all ? UINT64_MAX : options.limit;
  Scan scan(context.api, peek_request(options), options.cursor);
  Listing listing(context, options, scan);
  for (bool is_first = true; !scan.is_finished() && listing.count() < wanted; is_first = false) {
    Result<Json> page = scan.next(std::min(wanted - listing.count(), messages_per_call));
    if (!page) {
      if (!is_first) KOINE_TRY(listing.finish());
      return page.error();
    }
    KOINE_TRY(listing.add(page->at("messages")));
    if (listing.count() < wanted) scan.show_progress(client::grouped(listing.count()) + " found");
  }
  return listing.finish();
}

}  // namespace koine::operate
