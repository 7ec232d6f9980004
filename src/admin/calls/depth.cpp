#include "admin/calls/depth.h"

namespace koine::admin {

Depth& Depth::operator+=(const Depth& other) {
  ready += other.ready;
  in_flight += other.in_flight;
  backing_off += other.backing_off;
  deferred += other.deferred;
  consumers += other.consumers;
  return *this;
}

Depth depth_of(const Group& group) {
  Depth depth{.consumers = group.consumer_count};
  for (const Lane& lane : group.lanes) {
    depth += {lane.ready_count(), lane.leased_count() - lane.backing_off.size(),
              lane.backing_off.size(), lane.deferred.size()};
  }
  return depth;
}

Depth depth_of(const Queue& queue) {
  Depth depth;
  if (const Group* main = main_group_of(queue)) {
    depth = depth_of(*main);
  } else {
    for (const auto& group : queue.groups) {
      const Depth own = is_for_clients(*group) ? depth_of(*group) : Depth();
      if (own.total() > depth.total()) depth = own;
    }
  }
  if (queue.spec.kind == QueueKind::Log) {
    depth.ready = 0;
    for (const Partition& partition : queue.partitions)
      depth.ready += partition.index.end() - partition.index.first();
  }
  depth.consumers = queue.consumer_count();
  return depth;
}

}  // namespace koine::admin
