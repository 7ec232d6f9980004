#pragma once

#include <memory>

#include "access/gate.h"
#include "access/unique.h"

namespace koine::amqp10 {

/// A queue or a topic with a name of the broker's choosing, which lasts as long as this.
class TemporaryQueue {
 public:
  static Answer<std::unique_ptr<TemporaryQueue>> create(HostHandle& handle, QueueKind kind) {
    std::string name = unique_name("amq.gen-");
    KOINE_TRY(handle.create_queue(name, {.kind = kind, .durable = false, .exclusive = true}));
    return std::make_unique<TemporaryQueue>(handle, std::move(name));
  }

  TemporaryQueue(HostHandle& handle, std::string name) : handle_(handle), name_(std::move(name)) {}
  TemporaryQueue(const TemporaryQueue&) = delete;
  TemporaryQueue& operator=(const TemporaryQueue&) = delete;
  ~TemporaryQueue() { std::ignore = handle_.delete_queue(name_); }

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  HostHandle& handle_;
  const std::string name_;
};

}  // namespace koine::amqp10
