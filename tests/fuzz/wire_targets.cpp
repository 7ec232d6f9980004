#include "fuzz/target.h"
#include "wire/amqp09/content.h"
#include "wire/amqp09/dialect.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp09/method_codec.h"
#include "wire/amqp09/properties.h"
#include "wire/stomp/address.h"
#include "wire/stomp/message_codec.h"
#include "wire/stomp/parser.h"
#include "wire/stomp/stored_head.h"

namespace koine::fuzz {
namespace {

using namespace amqp09;
using namespace std::string_literals;

template <typename Method>
void try_method(ByteView payload) {
  const std::optional<Method> method = parse_method<Method>(payload);
  if (!method) return;
  Buffer out;
  write_method(out, 1, *method);
  KOINE_CHECK(out.size() == payload.size() + frame_overhead);
}

template <typename... Methods>
void try_methods(ByteView payload) {
  (try_method<Methods>(payload), ...);
}

void fuzz_method(ByteView input) {
  for (const Dialect& dialect : {Dialect{}, dialect_0_9, dialect_0_8, dialect_0_8_qpid}) {
    Buffer scratch;
    // One template reads every method, and between them these have every type of field.
    try_methods<ConnectionStartOk, ConnectionTuneOk, ConnectionClose, ExchangeDeclare,
                ExchangeQuery, QueueDeclare, QueueUnbind, BasicQos, BasicConsume, BasicPublish,
                BasicNack>(dialect.translate(input, scratch));
  }
}

void fuzz_amqp_frames(ByteView input) {
  for (;;) {
    const auto outcome = parse_frame(input, frame_size_min);
    const auto* frame = std::get_if<Frame>(&outcome);
    if (frame == nullptr) return;
    KOINE_CHECK(frame->size() <= input.size() && frame->size() <= frame_size_min);
    if (frame->type == FrameType::Method) fuzz_method(frame->payload);
    if (frame->type == FrameType::Header) std::ignore = parse_content_header(frame->payload);
    input.remove_prefix(frame->size());
  }
}

void fuzz_table(ByteView input) {
  const std::optional<Table> table = decode_table(input);
  KOINE_CHECK(table.has_value() == is_valid_table(input));
  if (!table) return;
  KOINE_CHECK(is_valid_table(encode_table(*table)));
  KOINE_CHECK(is_valid_table(without_field(input, "BCC")));
}

/// Whatever a head says, an AMQP client must be able to read it.
void show_to_amqp(const Message& message) {
  Buffer out;
  write_head(out, message);
  KOINE_CHECK(parse_properties(out.view()).has_value());
}

void fuzz_properties(ByteView input) {
  show_to_amqp(amqp09::codec().decode({.format = Format::Amqp09, .head = input}));
}

void fuzz_stomp_head(ByteView input) {
  show_to_amqp(stomp::codec().decode({.format = Format::Stomp, .head = input}));
}

void store_stomp_frame(const stomp::Frame& frame) {
  stomp::Address address;
  std::ignore = stomp::parse_address(frame.find("destination").value_or(""), address);
  std::ignore = stomp::best_version(frame.find("accept-version").value_or(""));
  Buffer head;
  stomp::write_stored_head(head, frame);
  fuzz_stomp_head(head.view());
}

template <stomp::Sender Side>
void fuzz_stomp_frames(ByteView input) {
  input.remove_prefix(stomp::gap_size(input));
  for (const auto version : {stomp::Version::V10, stomp::Version::V11, stomp::Version::V12}) {
    stomp::Parser at_once(Side);
    stomp::Parser in_pieces(Side);
    at_once.configure(version, kibibyte);
    in_pieces.configure(version, kibibyte);
    const stomp::Parser::Outcome whole = at_once.parse(input);
    stomp::Parser::Outcome pieced;
    for (std::size_t size = 1; size <= input.size() && pieced.index() == 0; ++size) {
      pieced = in_pieces.parse(input.substr(0, size));
    }
    const auto* frame = std::get_if<stomp::Frame>(&whole);
    const auto* same = std::get_if<stomp::Frame>(&pieced);
    KOINE_CHECK((frame == nullptr) == (same == nullptr));
    if (frame == nullptr) continue;
    KOINE_CHECK(frame->size == same->size && frame->body == same->body);
    store_stomp_frame(*frame);
  }
}

}  // namespace

std::vector<Target> wire_targets() {
  const std::string table = encode_table({{"BCC", {Array{{"key"s}, {1.5}, {Decimal{2, 5}}}}},
                                          {"nested", {Table{{"count", {std::int32_t{7}}}}}}});
  Buffer head;
  write_properties(head, {.headers = RawTable{table}, .expiration = "100", .timestamp = 1});
  Buffer frames;
  write_method(frames, 1, BasicConsume{.queue = "orders", .arguments = {table}});
  const std::string method(frames.view().substr(frame_header_size, frames.size() - frame_overhead));
  write_content(frames, 1, head.view(), "body", frame_size_min);
  return {
      {"amqp_frames", fuzz_amqp_frames, {std::string(frames.view())}},
      {"amqp_methods", fuzz_method, {method}},
      {"amqp_tables", fuzz_table, {table}},
      {"amqp_properties", fuzz_properties, {std::string(head.view())}},
      {"stomp_frames",
       fuzz_stomp_frames<stomp::Sender::Client>,
       {"SEND\r\ndestination:/exchange/a%2Fb/c\nx\\c:\\n\ncontent-length:2\n\nhi\0"s,
        "CONNECT\naccept-version:1.0,1.2\n\n\0"s}},
      {"stomp_server_frames",
       fuzz_stomp_frames<stomp::Sender::Server>,
       {"MESSAGE\nack:1\nx\\c:\\t\ncontent-length:2\n\nhi\0"s, "CONNECTED\nversion:1.2\n\n\0"s}},
      {"stomp_heads", fuzz_stomp_head, {"\1\10priority\0015\12expiration\003100"s}}};
}

}  // namespace koine::fuzz
