#include "access/host_handle.h"
#include "core/host.h"

namespace koine {

Answer<RedriveInfo> HostHandle::start_redrive(std::string_view source, const RedriveSpec& spec) {
  if (spec.destination) KOINE_TRY(require_on_queue(Right::Write, *spec.destination));
  const Answer<Group*> group = open_group(source, "");
  KOINE_TRY(group);
  return host_.redrives().start(*(*group)->queue, spec,
                                [rights = rights_](std::string_view name) mutable {
                                  return rights.allow(Right::Write, name);
                                });
}

Answer<std::optional<RedriveInfo>> HostHandle::cancel_redrive(std::string_view source,
                                                              std::uint64_t id) {
  const Answer<Group*> group = open_group(source, "");
  KOINE_TRY(group);
  hold_for_all();
  return host_.redrives().cancel(*(*group)->queue, id);
}

Answer<std::vector<RedriveInfo>> HostHandle::redrives_of(std::string_view source) {
  const Answer<Group*> group = open_group(source, "");
  KOINE_TRY(group);
  hold_for_all();
  return host_.redrives().tasks_of(*(*group)->queue);
}

}  // namespace koine
