#pragma once

#include <memory>

#include "base/bytes.h"
#include "wire/sqs/node.h"

namespace koine::sqs {

/// Reads parameters, which may be any bytes at all. A result is valid until the next call, and
/// does not point into the input.
class Document {
 public:
  Document();
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  /// Any JSON object.
  [[nodiscard]] OrFault<Node> read_json(ByteView text);
  /// The body of a request in the JSON protocol.
  [[nodiscard]] OrFault<Node> read_json_request(ByteView body);
  /// The query string and the body of a request in the Query protocol.
  [[nodiscard]] OrFault<Node> read_query_request(ByteView query, ByteView body);
  /// Gives back the memory that a large document took.
  void trim();

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace koine::sqs
