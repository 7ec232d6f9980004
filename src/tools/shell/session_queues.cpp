#include <algorithm>

#include "tools/shell/session.h"

namespace koine::shell {

void Session::open(const QueuePointer& queue, Done done) {
  if (const Outcome ready = require_ready(); !ready) {
    done(ready);
    return;
  }
  if (!queue->flags.read && !queue->flags.write) {
    done({Code::InvalidFlags, "flags must have read or write"});
    return;
  }
  if (find(queue->uri)) {
    done({Code::AlreadyOpened, "the queue is already open"});
    return;
  }
  const auto sibling = std::ranges::find(queues_, queue->uri.canonical(),
                                         [](const auto& other) { return other->uri.canonical(); });
  queue->id = sibling == queues_.end() ? queue->number : (*sibling)->id;
  queues_.push_back(queue);
  attach(queue, [this, queue, done = std::move(done)](const Outcome& outcome) {
    if (outcome) {
      queue->phase = Queue::Phase::Open;
    } else {
      forget(queue);
    }
    done(outcome);
  });
}

void Session::configure(const QueuePointer& queue, const Reading& reading, Done done) {
  if (const Outcome ready = require_ready(); !ready || !queue->flags.read) {
    done(ready);
    return;
  }
  subscribe(queue, reading, std::move(done));
}

void Session::close(const QueuePointer& queue, Done done) {
  if (connection_ && state_ != State::Ready) {
    done(require_ready());
    return;
  }
  const Done closed = [this, queue, done = std::move(done)](const Outcome& outcome) {
    forget(queue);
    // The end of a connection closes its queues just as well.
    done(connection_ ? outcome : Outcome{});
  };
  if (!connection_) {
    closed({});
    return;
  }
  queue->phase = Queue::Phase::Closing;
  if (!queue->flags.read) {
    detach(queue, closed);
    return;
  }
  request(queue->configuration({}),
          [this, queue, closed](const Outcome&) { detach(queue, closed); });
}

QueuePointer Session::find(const bmq::Uri& uri) const {
  const auto found = std::ranges::find(queues_, uri, &Queue::uri);
  return found == queues_.end() ? nullptr : *found;
}

void Session::request(bmq::Control::Body body, Done done) {
  if (!connection_) {
    done(require_ready());
    return;
  }
  write_confirms();
  connection_->request(std::move(body), [done = std::move(done)](const Outcome& outcome,
                                                                 const auto&) { done(outcome); });
}

void Session::attach(const QueuePointer& queue, Done done) {
  const Done subscribed = [this, queue, done](const Outcome& outcome) {
    if (outcome || !connection_) {
      done(outcome);
      return;
    }
    detach(queue, [done, outcome](const Outcome&) { done(outcome); });
  };
  const auto opened = [this, queue, subscribed, done = std::move(done)](
                          const Outcome& outcome, const bmq::Control::Body& body) {
    if (const auto* response = std::get_if<bmq::OpenQueueResponse>(&body)) {
      queue->is_broadcast = (response->routing.flags & bmq::routing_flag::at_most_once) != 0;
    }
    if (!outcome || !queue->flags.read) {
      done(outcome);
      return;
    }
    subscribe(queue, queue->reading, subscribed);
  };
  connection_->request(bmq::OpenQueue{queue->handle()}, opened);
}

void Session::subscribe(const QueuePointer& queue, const Reading& reading, Done done) {
  std::vector<bmq::StreamSubscription> subscriptions = subscriptions_of(reading);
  for (bmq::StreamSubscription& subscription : subscriptions) {
    subscription.id = ++last_subscription_id_;
    readers_[subscription.id] = queue;
  }
  request(queue->configuration(std::move(subscriptions)),
          [queue, reading, done = std::move(done)](const Outcome& outcome) {
            if (outcome) queue->reading = reading;
            done(outcome);
          });
}

void Session::detach(const QueuePointer& queue, Done done) {
  queue->phase = Queue::Phase::Closed;
  const bool is_final = std::ranges::none_of(queues_, [&](const QueuePointer& other) {
    return other->id == queue->id && other->phase != Queue::Phase::Closed;
  });
  request(bmq::CloseQueue{queue->handle(), is_final}, std::move(done));
}

void Session::forget(const QueuePointer& queue) {
  queue->phase = Queue::Phase::Closed;
  std::erase(queues_, queue);
  std::erase_if(readers_, [&](const auto& reader) { return reader.second == queue; });
  if (hooks_.on_released) hooks_.on_released(*queue);
}

}  // namespace koine::shell
