#pragma once

#include <string>
#include <vector>

#include "base/buffer.h"
#include "wire/sqs/fault.h"

namespace koine::sqs {

enum class Protocol : std::uint8_t { Json, Query };

[[nodiscard]] std::string_view content_type_of(Protocol protocol);

/// Writes the members of an action's result, as JSON or as XML. Names are static text.
class Reply {
 public:
  /// Empties it.
  void begin(Protocol protocol);

  void add(std::string_view name, std::string_view text);
  void add_hex(std::string_view name, ByteView bytes);
  void add_number(std::string_view name, std::uint64_t number);
  void add_flag(std::string_view name, bool flag);

  // XML has no element for a collection, only one named `item_name` for each of its items.

  void open_list(std::string_view name, std::string_view item_name);
  void add_item(std::string_view text);
  void open_item();

  void open_map(std::string_view name, std::string_view item_name,
                std::string_view key_name = "Name");
  void add_entry(std::string_view key, std::string_view text);
  void open_entry(std::string_view key);

  /// Ends what was opened last.
  void close();

  /// Adds the `members()` of an earlier reply in the same protocol.
  void repeat(ByteView members) { out_.append(members); }
  [[nodiscard]] ByteView members() const { return out_.view(); }
  [[nodiscard]] Protocol protocol() const { return protocol_; }

 private:
  enum class Shape : std::uint8_t { List, Map, Item, Entry };

  struct Level {
    Shape shape{};
    std::string_view item_name;
    std::string_view key_name;
  };

  [[nodiscard]] bool is_json() const { return protocol_ == Protocol::Json; }
  void add_literal(std::string_view name, std::string_view literal);
  void begin_member(std::string_view name);
  void begin_entry(std::string_view key);
  void separate();
  void tag(std::string_view opening, std::string_view name);

  Protocol protocol_ = Protocol::Json;
  Buffer out_;
  std::vector<Level> levels_;
};

/// What goes before and after the members of a result.
struct Envelope {
  std::string opening;
  std::string closing;
};

[[nodiscard]] Envelope envelope_for(Protocol protocol, std::string_view action, bool has_result,
                                    std::string_view request_id);

[[nodiscard]] std::string fault_body(Protocol protocol, const Fault& fault,
                                     std::string_view request_id);

}  // namespace koine::sqs
