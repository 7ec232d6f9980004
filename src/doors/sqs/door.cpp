#include "doors/sqs/door.h"

#include <fmt/core.h>

#include "access/http_door.h"
#include "doors/sqs/actions.h"
#include "doors/sqs/caller.h"
#include "doors/sqs/receive.h"
#include "wire/http/writer.h"

namespace koine::sqs {
namespace {

/// A mebibyte of message, each of whose bytes JSON may write as six.
constexpr std::size_t request_size_max = 8 * mebibyte;
constexpr std::string_view target_prefix = "AmazonSQS.";

Protocol protocol_of(const http::Incoming& request) {
  return request.find("x-amz-target") ? Protocol::Json : Protocol::Query;
}

OrFault<const Action*> action_of(const http::Incoming& request, const Node& input) {
  std::string_view name = request.find("x-amz-target").value_or(input.text_of("Action"));
  if (name.empty()) {
    return Fault{FaultKind::MissingAction,
                 "This is an SQS endpoint. Name an action in X-Amz-Target or in Action."};
  }
  if (name.starts_with(target_prefix)) name.remove_prefix(target_prefix.size());
  if (const Action* action = find_action(name)) return action;
  return Fault{FaultKind::InvalidAction,
               fmt::format("The action {} is not valid for this endpoint.", excerpt(name))};
}

FaultKind kind_for_status(int status) {
  if (status == 403) return FaultKind::AccessDenied;
  if (status == 413) return FaultKind::InvalidParameterValue;
  return status >= 500 ? FaultKind::ServiceUnavailable : FaultKind::MalformedRequest;
}

class SqsDoor final : public HttpDoor, private Waiter {
 public:
  SqsDoor(Gate& gate, Link& link, Commons& commons)
      : HttpDoor(gate, link, request_size_max, commons.strangers_size),
        commons_(commons),
        caller_(gate, link) {}

 private:
  void serve(const http::Incoming& request) override {
    protocol_ = protocol_of(request);
    const Handled outcome = carry_out(request);
    commons_.document.trim();
    if (!outcome && is_stall(outcome.error())) return;
    sent_.clear();
    if (subscription_) {
      respond_later(reception_.wait_time);
    } else {
      answer(outcome);
    }
  }

  Handled carry_out(const http::Incoming& request) {
    if (request.method != "POST" && request.method != "GET") {
      return Fault{FaultKind::InvalidAction, "The method must be POST or GET."};
    }
    KOINE_TRY(caller_.identify(request));
    mark_logged_in();
    Document& document = commons_.document;
    const OrFault<Node> input = protocol_ == Protocol::Json
                                    ? document.read_json_request(request.body)
                                    : document.read_query_request(request.query(), request.body);
    KOINE_TRY(input);
    const OrFault<const Action*> action = action_of(request, *input);
    KOINE_TRY(action);
    action_ = *action;
    commons_.reply.begin(protocol_);
    Call call{.handle = caller_.handle(),
              .commons = commons_,
              .input = *input,
              .reply = commons_.reply,
              .is_https = link().is_encrypted() || request.find("x-forwarded-proto") == "https",
              .host = request.find("host").value_or("localhost"),
              .path = request.path(),
              .region = caller_.region(),
              .trace_header = request.find("x-amzn-trace-id").value_or(""),
              .sent = sent_};
    KOINE_TRY(action_->run(call));
    if (!call.waits_for) return {};
    reception_ = std::move(*call.waits_for);
    auto subscription = call.handle.wait(reception_.queue, *this);
    KOINE_TRY(handled(call, subscription));
    subscription_ = std::move(*subscription);
    return {};
  }

  void on_turn() override {
    commons_.reply.begin(protocol_);
    const OrFault<bool> received = take_messages(caller_.handle(), commons_, reception_);
    if (received ? !*received : is_stall(received.error())) return;
    subscription_.reset();
    answer(received ? Handled() : received.error());
  }

  void on_cancelled() override {
    has_lost_queue_ = true;
    end_wait();
  }

  void on_wait_over() override {
    subscription_.reset();
    commons_.reply.begin(protocol_);
    answer(std::exchange(has_lost_queue_, false) ? to_fault(Error::QueueNotFound, caller_.handle())
                                                 : Handled());
  }

  void refuse(const http::Incoming& request, int status, std::string_view reason) override {
    protocol_ = protocol_of(request);
    answer_fault({kind_for_status(status), std::string(reason)}, status);
  }

  void answer(const Handled& outcome) {
    if (!outcome) {
      answer_fault(outcome.error(), names_of(outcome.error().kind).status);
      return;
    }
    const auto id = text_of(commons_.next_uuid());
    const Envelope envelope =
        envelope_for(protocol_, action_->name, action_->has_result, view_of(id));
    const std::array headers{http::Header{"Content-Type", content_type_of(protocol_)},
                             http::Header{"x-amzn-RequestId", view_of(id)}};
    respond(200, headers, {envelope.opening, commons_.reply.members(), envelope.closing});
  }

  void answer_fault(const Fault& fault, int status) {
    const auto id = text_of(commons_.next_uuid());
    const FaultNames names = names_of(fault.kind);
    // The SDKs take an error's code from this header, so that it is the same in both protocols.
    const std::string code =
        fmt::format("{};{}", names.code, names.is_senders() ? "Sender" : "Receiver");
    std::vector<http::Header> headers{{"Content-Type", content_type_of(protocol_)},
                                      {"x-amzn-RequestId", view_of(id)},
                                      {"x-amzn-query-error", code}};
    // An SDK whose clock is wrong corrects it by this, and signs again.
    std::string date;
    if (const std::optional<WallTime> now = caller_.time()) {
      date = http::date_text(*now);
      headers.push_back({"Date", date});
    }
    respond(status, headers, {fault_body(protocol_, fault, view_of(id))});
  }

  Commons& commons_;
  Caller caller_;

  // Of the request that is being served.
  Protocol protocol_ = Protocol::Json;
  const Action* action_ = nullptr;
  std::vector<OrFault<Sent>> sent_;
  Reception reception_;
  /// Set during a long poll.
  std::unique_ptr<Subscription> subscription_;
  bool has_lost_queue_ = false;
};

}  // namespace

std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons) {
  return std::make_unique<SqsDoor>(gate, link, commons);
}

}  // namespace koine::sqs
