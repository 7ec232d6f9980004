#pragma once

#include "doors/kafka/call.h"
#include "wire/kafka/log_requests.h"

// The requests of a connection that has logged in. Each may change its own copy of the request.

namespace koine::kafka {

// produce.cpp
Outcome serve(Call& call, ProduceRequest& request);
Outcome serve(Call& call, InitProducerIdRequest& request);

// fetch.cpp
Outcome serve(Call& call, FetchRequest& request);

// offsets.cpp
Outcome serve(Call& call, ListOffsetsRequest& request);
Outcome serve(Call& call, DeleteRecordsRequest& request);

// topics.cpp
Outcome serve(Call& call, MetadataRequest& request);
Outcome serve(Call& call, CreateTopicsRequest& request);
Outcome serve(Call& call, DeleteTopicsRequest& request);
Outcome serve(Call& call, CreatePartitionsRequest& request);

// configs.cpp
Outcome serve(Call& call, DescribeConfigsRequest& request);
Outcome serve(Call& call, AlterConfigsRequest& request);
Outcome serve(Call& call, IncrementalAlterConfigsRequest& request);

// members.cpp
Outcome serve(Call& call, FindCoordinatorRequest& request);
Outcome serve(Call& call, JoinGroupRequest& request);
Outcome serve(Call& call, SyncGroupRequest& request);
Outcome serve(Call& call, HeartbeatRequest& request);
Outcome serve(Call& call, LeaveGroupRequest& request);

// groups.cpp
Outcome serve(Call& call, DescribeGroupsRequest& request);
Outcome serve(Call& call, ListGroupsRequest& request);
Outcome serve(Call& call, DeleteGroupsRequest& request);

// commits.cpp
Outcome serve(Call& call, OffsetCommitRequest& request);
Outcome serve(Call& call, OffsetFetchRequest& request);
Outcome serve(Call& call, OffsetDeleteRequest& request);

}  // namespace koine::kafka
