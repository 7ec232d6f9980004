#include "core/matchmaker.h"

#include <algorithm>

namespace koine {
namespace {

constexpr std::size_t placings_per_round = 1024;

bool is_later(const Searcher::Lead& left, const Searcher::Lead& right) {
  return left.order() > right.order();
}

bool outranks(const Consumer& rival, const Consumer& consumer) {
  return std::pair(rival.spec.priority, consumer.last_turn) >
         std::pair(consumer.spec.priority, rival.last_turn);
}

/// Whether the selection may have a redelivery to take before this fresh message.
bool awaits_redelivery(Searcher::Lead lead, Selection& selection) {
  if (!std::exchange(lead.is_fresh, false) || lead.offsets().empty()) return false;
  const Search& search = lead.search_of(selection);
  return !search.found.empty() || lead.offsets().first_from(search.end).has_value();
}

}  // namespace

Matchmaker::Round Matchmaker::serve(Group& group) {
  Round round;
  if (group.ready_count() == 0) return round;
  Searcher::prepare(group);
  search(group, round);
  leads_.clear();
  for (const auto& selection : group.selections) follow(group, *selection);
  const std::size_t work_max = round.work + placings_per_round;
  while (!leads_.empty() && round.work < work_max && context_.agenda.summoned == nullptr) {
    std::ranges::pop_heap(leads_, is_later);
    const Lead lead = leads_.back();
    leads_.pop_back();
    Consumer* consumer = lead.selection->next_ready();
    if (consumer == nullptr) continue;
    if (!lead.offsets().contains(lead.offset) || place(lead, *consumer, round)) {
      round.has_moved = true;
      follow(group, *lead.selection);
    }
    round.work += 1 + searcher_.take_effort();
  }
  round.work += group.selections.size() / 8;
  return round;
}

void Matchmaker::search(Group& group, Round& round) {
  // The last as well as the first, so that a newcomer's walk through a backlog holds up nobody.
  std::optional<Lead> first;
  std::optional<Lead> last;
  for (const auto& selection : group.selections) {
    if (selection->next_ready() == nullptr) continue;
    const std::optional<Lead> lead = Searcher::lead_of(group, *selection);
    if (!lead || lead->is_found) continue;
    if (!first || is_later(*first, *lead)) first = lead;
    if (!last || is_later(*lead, *last)) last = lead;
  }
  const auto look_on = [&](const Lead& lead) {
    const Searcher::Pass pass = searcher_.look_on(lead);
    round.work += pass.work;
    round.has_moved |= pass.work > 0;
    round.is_loading |= pass.is_loading;
  };
  if (!first) return;
  look_on(*first);
  if (last->order() != first->order() && last->search_of(*last->selection).end <= last->offset) {
    look_on(*last);
  }
}

void Matchmaker::follow(Group& group, Selection& selection) {
  if (selection.next_ready() == nullptr) return;
  const std::optional<Lead> lead = Searcher::lead_of(group, selection);
  if (!lead || !lead->is_found) return;
  leads_.push_back(*lead);
  std::ranges::push_heap(leads_, is_later);
}

bool Matchmaker::place(const Lead& lead, Consumer& consumer, Round& round) {
  OffsetSet& found = lead.search_of(*lead.selection).found;
  const auto loaded = context_.loader.fetch_again(*lead.lane, lead.offset, found);
  if (!loaded) {
    const bool is_loading = loaded.error() == Loader::Absence::Loading;
    round.is_loading |= is_loading;
    return !is_loading;
  }
  const std::optional<Searcher::Takers> takers = lead.lane->group->selections.size() == 1
                                                     ? Searcher::Takers(&lead.selection, 1)
                                                     : searcher_.takers_of(lead, loaded->message);
  if (!takers) {
    // No later message may go before this one.
    leads_.clear();
    round.has_moved = true;
    return false;
  }
  if (std::ranges::count(*takers, lead.selection) == 0) {
    // Another consumer has come to hold its key since it was found.
    found.erase(Run::of(lead.offset));
    return true;
  }
  Consumer* chosen = choose(lead, consumer, *takers);
  if (chosen == nullptr) return !found.contains(lead.offset);
  if (handover_.offer({lead.lane, lead.offset}, *loaded, *chosen) == Handover::Outcome::Taken) {
    found.erase(Run::of(lead.offset));
  }
  return true;
}

Consumer* Matchmaker::choose(const Lead& lead, Consumer& consumer, Searcher::Takers takers) {
  Selection& own = *lead.selection;
  Consumer* chosen = &consumer;
  bool must_wait = false;
  for (Selection* other : takers) {
    if (other == &own) continue;
    if (other->strict_members > 0 && other->taste.priority > own.taste.priority) {
      lead.search_of(own).found.erase(Run::of(lead.offset));
      own.has_deferred = true;
      return nullptr;
    }
    Consumer* rival = other->next_ready();
    if (rival == nullptr || !outranks(*rival, *chosen)) continue;
    const Search& search = lead.search_of(*other);
    if (!search.found.empty() && search.found.first_run().first == lead.offset &&
        !awaits_redelivery(lead, *other)) {
      chosen = rival;
    } else if (rival->spec.priority > consumer.spec.priority) {
      // It has older messages to take first, and may have room for this one after them.
      must_wait |= lead.offset >= search.end || search.found.contains(lead.offset);
    }
  }
  return must_wait ? nullptr : chosen;
}

}  // namespace koine
