#include "doors/kafka/door.h"

#include "doors/kafka/admission.h"
#include "doors/kafka/handlers.h"

namespace koine::kafka {
namespace {

constexpr std::size_t strangers_request_size_max = 64 * kibibyte;
/// Kafka's own limit, unless one message may be larger.
constexpr std::size_t request_size_max = 100 * mebibyte;
constexpr std::size_t effort_per_request = 8 * kibibyte;

struct Handler {
  Api api;
  /// Nothing if the request is malformed.
  std::optional<Outcome> (*run)(Call&, Reader&);
};

template <typename Request>
constexpr Handler handler_of{Request::api, [](Call& call, Reader& body) -> std::optional<Outcome> {
                               Request request;
                               body(request);
                               if (!body.ok()) return std::nullopt;
                               return serve(call, request);
                             }};

constexpr std::array handlers{
    handler_of<ProduceRequest>,         handler_of<FetchRequest>,
    handler_of<ListOffsetsRequest>,     handler_of<MetadataRequest>,
    handler_of<OffsetCommitRequest>,    handler_of<OffsetFetchRequest>,
    handler_of<FindCoordinatorRequest>, handler_of<JoinGroupRequest>,
    handler_of<HeartbeatRequest>,       handler_of<LeaveGroupRequest>,
    handler_of<SyncGroupRequest>,       handler_of<DescribeGroupsRequest>,
    handler_of<ListGroupsRequest>,      handler_of<CreateTopicsRequest>,
    handler_of<DeleteTopicsRequest>,    handler_of<DeleteRecordsRequest>,
    handler_of<InitProducerIdRequest>,  handler_of<DescribeConfigsRequest>,
    handler_of<AlterConfigsRequest>,    handler_of<CreatePartitionsRequest>,
    handler_of<DeleteGroupsRequest>,    handler_of<IncrementalAlterConfigsRequest>,
    handler_of<OffsetDeleteRequest>,
};

std::vector<Api> advertised_apis() {
  std::vector<Api> apis{api_versions_api, SaslHandshakeRequest::api, SaslAuthenticateRequest::api};
  for (const Handler& handler : handlers) apis.push_back(handler.api);
  std::ranges::sort(apis, {}, &Api::key);
  // Older librdkafka compresses nothing unless Produce starts at 0, so Kafka says so too.
  apis.front().version_min = 0;
  return apis;
}

class KafkaDoor final : public Door {
 public:
  KafkaDoor(Gate& gate, Link& link, Commons& commons)
      : gate_(gate), link_(link), commons_(commons) {
    link_.wake();
  }

  Progress receive(ByteView input) override {
    if (is_parked_) return {.waiting = true};
    effort_ = 0;
    const Progress progress = serve_frames(input);
    commons_.decompressor.trim();
    return progress;
  }

  void on_wake() override {
    is_parked_ = false;
    if (forecast_.is_active()) forecast_.on_wake(*admission_.handle());
    // There is no login to wait for, and some clients connect long before they ask anything.
    if (gate_.is_open_to_all() && !link_.is_surplus() && link_.stage() == Link::Stage::Handshake)
      link_.establish({});
  }

  // The protocol has no goodbye.
  void on_shutdown() override {}

 private:
  Progress serve_frames(ByteView input) {
    ByteView rest = input;
    while (link_.stage() != Link::Stage::Closed) {
      const std::size_t consumed = input.size() - rest.size();
      if (rest.size() < 4) return {consumed};
      const std::size_t size = load_big_endian<std::uint32_t>(rest.data());
      if (size > frame_size_max()) {
        close(fmt::format("it announced a request of {} bytes, and the limit is {}", size,
                          frame_size_max()));
        break;
      }
      if (rest.size() - 4 < size) return {consumed};
      if (link_.is_congested()) return {consumed, true};
      if (effort_ >= Call::effort_per_turn) {
        link_.wake();
        return {consumed, true};
      }
      const Outcome outcome = serve_frame(rest.substr(4, size));
      if (outcome == Outcome::Stalled) return {consumed, true};
      if (outcome == Outcome::Parked) {
        is_parked_ = memory_.was_parked = true;
        return {.consumed = consumed, .waiting = true};
      }
      finish_request();
      rest.remove_prefix(4 + size);
    }
    return {input.size()};
  }

  [[nodiscard]] std::size_t frame_size_max() const {
    if (!admission_.may_be_served()) return strangers_request_size_max;
    return std::max(request_size_max, gate_.limits().batch_size() + mebibyte);
  }

  Outcome serve_frame(ByteView frame) {
    if (link_.is_surplus()) return close("the broker has too many connections");
    if (admission_.awaits_bare_token()) return admission_.take_bare_token(frame);
    Reader head(frame, 0);
    RequestHeader header;
    head(header);
    if (!head.ok()) return close("a request's header is malformed");
    Reader body(head.rest(), header.version);

    if (header.api_key == api_versions_api.key) return answer_api_versions(header);
    if (const std::optional<Outcome> outcome = admission_.serve(header, body)) return *outcome;

    const auto* handler =
        std::ranges::find(handlers, header.api_key, [](const Handler& it) { return it.api.key; });
    if (handler == handlers.end() || header.version < handler->api.version_min ||
        header.version > handler->api.version_max) {
      return close(
          fmt::format("version {} of request {} is not supported", header.version, header.api_key));
    }
    HostHandle* handle = admission_.handle();
    if (handle == nullptr) return close("it has not logged in with SASL PLAIN");
    handle->set_client_name(header.client_id);
    Call call{gate_, link_, commons_, *handle, memory_, bell_, forecast_, header, effort_};
    const std::optional<Outcome> outcome = handler->run(call, body);
    // The link's alarm is the request's now.
    if (outcome == Outcome::Parked) forecast_.clear();
    if (outcome) return *outcome;
    return close(fmt::format("request {} is malformed, or has more than {} items", header.api_key,
                             items_max));
  }

  Outcome answer_api_versions(const RequestHeader& header) {
    static const std::vector<Api> apis = advertised_apis();
    ResponseFrame frame(link_, header);
    write_api_versions(link_.out(), header.version, apis);
    frame.finish();
    return Outcome::Done;
  }

  void finish_request() {
    effort_ += effort_per_request;
    if (memory_.was_parked) link_.wake_at(never);
    memory_.clear();
    unlist<Listening>(bell_);
  }

  Outcome close(std::string_view reason) {
    link_.log_end(reason);
    link_.close();
    return Outcome::Done;
  }

  Gate& gate_;
  Link& link_;
  Commons& commons_;
  Admission admission_{gate_, link_};
  Memory memory_{TimeSearch(link_)};
  Bell bell_{link_};
  Forecast forecast_{link_, commons_.forecasts_size};
  std::size_t effort_ = 0;
  bool is_parked_ = false;
};

}  // namespace

std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons) {
  return std::make_unique<KafkaDoor>(gate, link, commons);
}

}  // namespace koine::kafka
