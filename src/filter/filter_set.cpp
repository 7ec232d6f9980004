#include "filter/filter_set.h"

#include <algorithm>
#include <list>
#include <map>

#include "filter/evaluation.h"
#include "filter/value_index.h"

namespace koine {

struct FilterSet::Parts {
  struct Member {
    /// Null if it takes everything.
    std::shared_ptr<const filter::Program> program;
    /// One for each of the program's names.
    std::vector<filter::Slot*> slots;
    /// Whether it matches every message for which it is tried.
    bool is_sure = false;
    /// The last message for which it was tried.
    std::uint64_t tried_for = 0;
  };

  struct IndexedName {
    const filter::Name* name = nullptr;
    filter::Slot* slot = nullptr;
    filter::ValueIndex index;
    /// All that are in `index`.
    std::vector<std::uint32_t> places;
  };

  /// A message that needs more than one slice.
  struct Trial {
    MessageKey key;
    std::vector<std::uint32_t> matched;
    std::vector<std::uint32_t> postponed;
  };

  static constexpr std::size_t trials_max = 8;

  void add(std::shared_ptr<const filter::Program> program);
  void build_indexes();
  /// Fills `matched`, and `postponed` with those for which `effort_max` did not last.
  void begin(const Codecs& codecs, const RawMessage& message, std::uint64_t effort_max);
  void resume(const Codecs& codecs, const RawMessage& message, Trial& trial);
  void try_member(std::uint32_t place, filter::Subject& subject);
  bool evaluate(const Member& member, filter::Subject& subject);
  [[nodiscard]] bool is_spent(const filter::Subject& subject) const {
    return effort + subject.effort() >= effort_end;
  }

  std::vector<Member> members;
  std::map<filter::Name, filter::Slot> slots;
  std::vector<IndexedName> indexed;
  std::vector<std::uint32_t> unindexed;
  std::vector<std::uint32_t> matched;
  std::vector<std::uint32_t> postponed;
  /// The one that was asked for last comes first.
  std::list<Trial> trials;
  std::uint64_t messages = 0;
  std::uint64_t evaluations = 0;
  std::uint64_t effort = 0;
  std::uint64_t effort_end = 0;
};

void FilterSet::Parts::add(std::shared_ptr<const filter::Program> program) {
  Member& member = members.emplace_back(Member{.program = std::move(program)});
  member.is_sure = member.program == nullptr;
  if (member.is_sure) return;
  for (const filter::Name& name : member.program->names) member.slots.push_back(&slots[name]);
}

// A filter is indexed by the requirement that it shares with the fewest others: of
// `kind = 'order' AND customer = 7`, the second half tells it from its neighbours.
void FilterSet::Parts::build_indexes() {
  std::vector<std::vector<filter::Requirement>> requirements(members.size());
  boost::unordered_flat_map<const filter::Slot*, filter::ValueIndex> demand;
  for (std::uint32_t place = 0; place < members.size(); ++place) {
    const Member& member = members[place];
    if (member.program) requirements[place] = filter::find_requirements(*member.program);
    for (const filter::Requirement& requirement : requirements[place]) {
      filter::ValueIndex& index = demand[member.slots[requirement.name]];
      for (const filter::Key& key : requirement.keys) index.add(key, place);
    }
  }
  boost::unordered_flat_map<const filter::Slot*, std::size_t> index_of_slot;
  for (std::uint32_t place = 0; place < members.size(); ++place) {
    Member& member = members[place];
    const auto sharers = [&](const filter::Requirement& requirement) {
      const filter::ValueIndex& index = demand[member.slots[requirement.name]];
      std::size_t count = 0;
      for (const filter::Key& key : requirement.keys) count += index.count(key);
      return count;
    };
    const auto best = std::ranges::min_element(requirements[place], {}, sharers);
    if (best == requirements[place].end()) {
      unindexed.push_back(place);
      continue;
    }
    member.is_sure = best->is_sufficient;
    filter::Slot* slot = member.slots[best->name];
    const auto [entry, is_new] = index_of_slot.try_emplace(slot, indexed.size());
    if (is_new) indexed.push_back({.name = &member.program->names[best->name], .slot = slot});
    for (const filter::Key& key : best->keys) indexed[entry->second].index.add(key, place);
    indexed[entry->second].places.push_back(place);
  }
}

void FilterSet::Parts::begin(const Codecs& codecs, const RawMessage& message,
                             std::uint64_t effort_max) {
  matched.clear();
  postponed.clear();
  effort_end = effort + std::min(effort_max, UINT64_MAX - effort);
  filter::Subject subject(codecs, message, ++messages);
  for (const auto& [name, slot, index, all] : indexed) {
    if (is_spent(subject)) {
      postponed.insert(postponed.end(), all.begin(), all.end());
      continue;
    }
    for (const filter::ValueIndex::Places places : index.find(subject.read(*name, *slot))) {
      for (const std::uint32_t place : places) try_member(place, subject);
    }
  }
  for (const std::uint32_t place : unindexed) try_member(place, subject);
  effort += subject.effort();
}

void FilterSet::Parts::resume(const Codecs& codecs, const RawMessage& message, Trial& trial) {
  effort_end = effort + effort_per_slice;
  filter::Subject subject(codecs, message, ++messages);
  for (; !trial.postponed.empty() && !is_spent(subject); trial.postponed.pop_back()) {
    const std::uint32_t place = trial.postponed.back();
    if (evaluate(members[place], subject)) trial.matched.push_back(place);
  }
  effort += subject.effort();
}

void FilterSet::Parts::try_member(std::uint32_t place, filter::Subject& subject) {
  Member& member = members[place];
  if (member.tried_for == messages) return;
  member.tried_for = messages;
  ++effort;
  if (!member.is_sure && is_spent(subject)) {
    postponed.push_back(place);
  } else if (member.is_sure || evaluate(member, subject)) {
    matched.push_back(place);
  }
}

bool FilterSet::Parts::evaluate(const Member& member, filter::Subject& subject) {
  filter::Evaluation evaluation(*member.program, subject, member.slots, ++evaluations);
  const bool matches = evaluation.matches();
  effort += evaluation.steps();
  return matches;
}

FilterSet::FilterSet(std::vector<Filter> filters) : parts_(std::make_unique<Parts>()) {
  parts_->members.reserve(filters.size());
  parts_->matched.reserve(filters.size());
  for (Filter& filter : filters) parts_->add(std::move(filter.program_));
  parts_->build_indexes();
}

FilterSet::FilterSet(FilterSet&&) noexcept = default;
FilterSet& FilterSet::operator=(FilterSet&&) noexcept = default;
FilterSet::~FilterSet() = default;

FilterSet::Places FilterSet::matching(const Codecs& codecs, const RawMessage& message) {
  parts_->begin(codecs, message, UINT64_MAX);
  return parts_->matched;
}

std::optional<FilterSet::Places> FilterSet::matching_in_slices(const Codecs& codecs,
                                                               const RawMessage& message,
                                                               MessageKey key) {
  Parts& parts = *parts_;
  std::list<Parts::Trial>& trials = parts.trials;
  if (const auto trial = std::ranges::find(trials, key, &Parts::Trial::key);
      trial != trials.end()) {
    trials.splice(trials.begin(), trials, trial);
    parts.resume(codecs, message, *trial);
    return trial->postponed.empty() ? std::optional<Places>(trial->matched) : std::nullopt;
  }
  parts.begin(codecs, message, effort_per_slice);
  if (parts.postponed.empty()) return parts.matched;
  if (trials.size() == Parts::trials_max) trials.pop_back();
  trials.push_front({key, parts.matched, parts.postponed});
  return std::nullopt;
}

std::uint64_t FilterSet::effort() const { return parts_->effort; }

}  // namespace koine
