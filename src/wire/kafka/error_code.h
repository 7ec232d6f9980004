#pragma once

#include <cstdint>

namespace koine::kafka {

enum class ErrorCode : std::int16_t {
  UnknownServerError = -1,
  None = 0,
  OffsetOutOfRange = 1,
  CorruptMessage = 2,
  UnknownTopicOrPartition = 3,
  MessageTooLarge = 10,
  OffsetMetadataTooLarge = 12,
  InvalidTopic = 17,
  InvalidRequiredAcks = 21,
  IllegalGeneration = 22,
  InconsistentGroupProtocol = 23,
  InvalidGroupId = 24,
  UnknownMemberId = 25,
  InvalidSessionTimeout = 26,
  RebalanceInProgress = 27,
  TopicAuthorizationFailed = 29,
  GroupAuthorizationFailed = 30,
  UnsupportedSaslMechanism = 33,
  IllegalSaslState = 34,
  UnsupportedVersion = 35,
  TopicAlreadyExists = 36,
  InvalidPartitions = 37,
  InvalidReplicationFactor = 38,
  InvalidReplicaAssignment = 39,
  InvalidConfig = 40,
  InvalidRequest = 42,
  PolicyViolation = 44,
  OutOfOrderSequenceNumber = 45,
  InvalidProducerEpoch = 47,
  TransactionalIdAuthorizationFailed = 53,
  SaslAuthenticationFailed = 58,
  NonEmptyGroup = 68,
  GroupIdNotFound = 69,
  FetchSessionIdNotFound = 70,
  UnsupportedCompressionType = 76,
  MemberIdRequired = 79,
  GroupMaxSizeReached = 81,
  FencedInstanceId = 82,
  GroupSubscribedToTopic = 86,
  InvalidRecord = 87,
};

}  // namespace koine::kafka
