#include "base/byte_reader.h"
#include "core/record_codec.h"
#include "core/trail.h"
#include "doors/stomp/door.h"
#include "fuzz/client.h"
#include "fuzz/target.h"
#include "journal/file/format.h"
#include "support/test_broker.h"
#include "tools/data/line_codec.h"
#include "tools/data/salvage.h"
#include "wire/stomp/message_codec.h"

namespace koine::fuzz {
namespace {

using namespace std::string_literals;

constexpr std::size_t segment_size = 16 * kibibyte;

void fuzz_records(ByteView input) {
  // So large that no entry, however wild, spans many.
  State state(gibibyte);
  std::ignore =
      record::read_each(input, [&state](const record::Record& it) { return state.apply(it); });
}

void fuzz_index_page(ByteView input) {
  std::optional<IndexPage> page = IndexPage::restore(IndexPage::Slots(1), input);
  if (!page) return;
  page->open({});
  const Entry first = page->at(0);
  page->set(0, first);
  page = IndexPage::restore(page->live(), std::string(*page->packed()));
  KOINE_CHECK(page.has_value());
  page->for_each_live([&first](std::size_t, const Entry& entry) { KOINE_CHECK(entry == first); });
}

void fuzz_stored_message(ByteView input) {
  const std::optional<StoredMessage> message = parse_stored(input);
  if (!message) return;
  const std::string trail = encode_trail(decode_trail(message->trail));
  KOINE_CHECK(encode_trail(decode_trail(trail)) == trail);
  Buffer out;
  write_stored(out, *message, 1);
  KOINE_CHECK(is_intact(out.view(), 1) && !is_intact(out.view(), 2));
  KOINE_CHECK(parse_stored(out.view()).value().raw.body == message->raw.body);
}

void fuzz_export_line(ByteView input) {
  const Result<data::item::Item> item = data::decode_line(input);
  if (!item) return;
  const std::string line = data::encode_line(*item);
  KOINE_CHECK(data::encode_line(*data::decode_line(line)) == line);
}

std::string sample_records() {
  Buffer out;
  const std::array target{record::Target{1, 0}};
  record::write(out, record::QueueCreated{1, "orders"});
  record::write(out, record::GroupCreated{2, 1});
  record::write(out, record::ExchangeCreated{3, "events", {.type = ExchangeType::Topic}});
  record::write(out, record::Bound{3, 1, "a.#"});
  record::write(out, record::Published{{28, 20, 5}, target});
  record::write(out, record::Delivered{2, 0, 1});
  record::write(out, record::Settled{2, 0, 1});
  record::write(out, record::QueueDeleted{1});
  return std::string(out.view());
}

/// Makes a queue and a delayed message, and adds to a queue that is kept short.
std::string traffic(int round) {
  return "CONNECT\naccept-version:1.2\n\n\0"s
         "SEND\ndestination:/queue/short\nx-max-length:3\n\nkept\0"
         "SEND\ndestination:/queue/late\nAMQ_SCHEDULED_DELAY:60000\n\ndelayed\0"
         "SEND\ndestination:/queue/" +
         std::to_string(round) + "\n\nfirst\0"s;
}

/// Has queues with messages, a checkpoint, and frames after it in more than one segment.
std::map<std::string, std::string> make_sound_store() {
  test::TestBroker broker({.segment_size = segment_size});
  broker.codecs().add(stomp::codec());
  for (int start = 0; start < 8; ++start) {
    KOINE_CHECK(static_cast<bool>(broker.start()));
    broker.options().host.builtin_exchanges.emplace_back(std::to_string(start), ExchangeSpec{});
    const std::string input = traffic(start);
    Client client(broker.gate(), stomp::open_door, input);
    broker.attach(client);
    broker.advance(std::chrono::milliseconds(10));
    KOINE_CHECK(broker.host().state().find_queue(std::to_string(start)) != nullptr);
    if (start == 2) KOINE_CHECK(broker.stop());
    broker.kill();
  }
  return broker.disk().files();
}

/// No fuzzer can guess a checksum, so the input is a list of harms to do to a sound store.
void harm(std::map<std::string, std::string>& files, ByteReader& input) {
  const auto file = std::next(files.begin(), input.get<std::uint8_t>() % files.size());
  const auto other = std::next(files.begin(), input.get<std::uint8_t>() % files.size());
  std::string& bytes = file->second;
  const std::size_t block = input.get<std::uint8_t>() % 8;
  const std::size_t at = std::min(bytes.size(), (block * block_size) + input.get<std::uint8_t>());
  switch (input.get<std::uint8_t>() % 8) {
    case 0: files.erase(file); break;
    case 1: bytes.resize(at); break;
    case 2: bytes = other->second; break;
    default:
      if (at < bytes.size()) bytes[at] = input.get<char>();
  }
}

void fuzz_recovery(ByteView input) {
  static const std::map<std::string, std::string> sound = make_sound_store();
  std::map<std::string, std::string> files = sound;
  for (ByteReader harms(input); !harms.at_end() && !files.empty();) harm(files, harms);
  test::TestBroker broker({.segment_size = segment_size});
  broker.codecs().add(stomp::codec());
  for (const auto& [name, bytes] : files) broker.disk().put_file(name, bytes);
  const Result<data::HostReport> report = data::salvage_host(
      broker.disk(), "/", [](const data::item::Item&) { return Result<void>(); });
  broker.disk().end_process();
  // A check must name a fault in any store that the broker refuses.
  KOINE_CHECK(broker.start() || !report || !report->faults.empty());
}

}  // namespace

std::vector<Target> storage_targets() {
  const std::string trail = encode_trail({{"key"}, 1, {{.queue = "work", .keys = {"work"}}}});
  Buffer stored;
  write_stored(stored,
               {{Format::Stomp, "events", "a.b", "head", "body"}, {}, Millis(5), 1, 2, trail}, 0);
  return {
      {"records", fuzz_records, {sample_records()}},
      {"index_pages", fuzz_index_page, {"\x17\x38\x14\x0f\x0a\x20"}},
      {"stored_messages", fuzz_stored_message, {std::string(stored.view())}},
      {"export_lines",
       fuzz_export_line,
       {R"({"type":"queue","name":"q","kind":"log","rules":{"max_age_ms":5},"groups":["a"]})",
        R"({"type":"queue","name":"\u0000\u0000\u0000\u0000\u0001l","list":{"private":true}})",
        R"({"type":"key","name":"k","sorted_set":[{"member":"m","score":"inf"}]})",
        R"({"type":"exchange","name":"e","arguments":[{"name":"n","value":{"double":"1.5"}}]})",
        R"({"type":"message","queue":"q","held_by":[{"failures":1}],"body":{"base64":"/w=="}})"}},
      {"recovery", fuzz_recovery, {"\1\0\2\10\3\377"s, "\2\1\0\0\2"s}}};
}

}  // namespace koine::fuzz
