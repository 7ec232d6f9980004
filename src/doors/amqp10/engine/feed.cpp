#include "doors/amqp10/engine/feed.h"

#include "base/text.h"
#include "doors/amqp10/engine/client.h"
#include "wire/amqp10/values.h"

namespace koine::amqp10 {

Answer<void> Feed::subscribe(std::string_view queue, ConsumerSpec spec) {
  unsubscribe();
  spec.take.settle_on_delivery = settles_on_sending();
  spec.name = shortened(name(), name_size_max);
  auto subscription = host().subscribe(queue, spec, *this);
  KOINE_TRY(subscription);
  subscription_ = std::move(*subscription);
  return {};
}

Handled Feed::on_room() {
  if (subscription_) is_draining() ? subscription_->drain() : subscription_->wake();
  return {};
}

Handled Feed::on_wake() {
  if (!is_cancelled_) return {};
  return refuse(condition::resource_deleted, "the link's queue or subscription was deleted");
}

Result<Settlement, Refusal> Feed::interpret(const LeaseToken& lease, const Outcome& outcome) {
  if (outcome.kind == Descriptor::Accepted) return Settlement::Accept;
  if (outcome.kind == Descriptor::Released) return Settlement::Release;
  if (outcome.kind == Descriptor::Rejected) return Settlement::Reject;
  Table annotations = ValueReader().read_table(Item::of(outcome.modified.message_annotations));
  std::erase_if(annotations, [](const Field& it) { return !is_extension(it.name); });
  // Past the limit on them the message still goes back, as it was.
  if (!annotations.empty()) std::ignore = host().amend(lease, annotations);
  if (outcome.modified.undeliverable_here && subscription_) subscription_->shun(lease);
  return outcome.modified.delivery_failed ? Settlement::Fail : Settlement::Release;
}

void Feed::send_delivery(const Delivery& delivery, const Dresser& dresser, ByteView tag) {
  send(client().composer.compose(host(), delivery, dresser), &delivery.lease, tag);
}

void Feed::on_cancelled() {
  is_cancelled_ = true;
  wake();
}

Result<SourceFilters, Refusal> SourceFilters::read(const Source& source) {
  SourceFilters filters;
  const Item map = Item::of(source.filter);
  Elements entries(map.is_map() ? map : Item());
  for (Item key, value; entries.next(key, value);) {
    if (value.descriptor() == Descriptor::NoLocalFilter && !filters.is_no_local) {
      filters.is_no_local = true;
    } else if (value.descriptor() == Descriptor::SelectorFilter && value.as_text() &&
               filters.selector.takes_everything()) {
      const auto selector = Filter::compile({FilterLanguage::Selector, std::string(value.data)});
      if (!selector) {
        return refuse(condition::invalid_field, "invalid selector: {}", selector.error().message);
      }
      filters.selector = *selector;
    } else {
      continue;
    }
    filters.add_applied(key, value);
  }
  return filters;
}

void SourceFilters::add_applied(const Item& key, const Item& value) {
  applied.append(key.whole).append(value.whole);
  applied_count += 2;
}

std::string SourceFilters::encoded() const {
  if (applied_count == 0) return {};
  return encode_map([this](Writer& writer) { writer.splice(applied, applied_count); });
}

}  // namespace koine::amqp10
