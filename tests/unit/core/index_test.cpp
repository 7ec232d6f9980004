// The containers that know where messages are, each against a plain model.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "core/message_index.h"
#include "core/tail_cache.h"
#include "support/random.h"

namespace koine::test::index_test {
namespace {

std::set<Offset> members(const OffsetSet& set, Run within = OffsetSet::everything) {
  std::set<Offset> offsets;
  set.for_each_run(within, [&](Run run) {
    for (Offset offset = run.first; offset < run.end; ++offset) offsets.insert(offset);
    return true;
  });
  return offsets;
}

TEST(OffsetSet, AgreesWithASet) {
  Random random(1);
  OffsetSet set;
  std::set<Offset> model;
  for (int step = 0; step < 4000; ++step) {
    const Offset first = random.below(60);
    const koine::Run run{first, first + random.between(1, 6)};
    const std::set<Offset> inside(model.lower_bound(run.first), model.lower_bound(run.end));
    ASSERT_EQ(members(set, run), inside) << "step " << step;
    ASSERT_EQ(set.contains(first), model.contains(first));
    if (inside.empty()) {
      set.insert(run);
      for (Offset offset = run.first; offset < run.end; ++offset) model.insert(offset);
    } else if (random.one_in(3)) {
      ASSERT_EQ(set.erase(run), inside.size());
      for (const Offset offset : inside) model.erase(offset);
    }
    ASSERT_EQ(set.size(), model.size());
  }
  EXPECT_EQ(members(set), model);
}

TEST(OffsetSet, NeighbouringRunsBecomeOne) {
  OffsetSet set;
  set.insert({0, 10});
  set.insert({20, 1'000'000'000});
  set.insert({10, 20});
  EXPECT_EQ(set.first_run().size(), 1'000'000'000U);
}

constexpr std::size_t segment_size = 64 * kibibyte;

std::map<Offset, Entry> entries_of(const MessageIndex& index) {
  std::map<Offset, Entry> entries;
  index.for_each([](const IndexPage&) { return true; },
                 [&](Offset offset, const Entry& entry) { entries[offset] = entry; });
  return entries;
}

TEST(MessageIndex, AgreesWithAMapThroughPackingMovesAndErasures) {
  Random random(1);
  SegmentUse use(segment_size);
  MessageIndex index(use);
  std::map<Offset, Entry> model;
  Position head = 0;
  for (int step = 0; step < 1500; ++step) {
    const auto size = static_cast<std::uint32_t>(random.between(20, 200));
    for (auto count = random.below(10); count > 0; --count) {
      head += random.one_in(5) ? random.below(5000) : 0;
      const Entry entry{std::exchange(head, head + size), size, size - 12};
      model[index.end()] = entry;
      index.append(index.end(), entry);
    }
    const Offset offset = random.below(index.end() + 1);
    const Entry* found = index.find(offset);
    ASSERT_EQ(found != nullptr, model.contains(offset)) << "step " << step;
    if (found != nullptr) {
      ASSERT_EQ(*found, model[offset]) << "step " << step;
      model[offset].position = std::exchange(head, head + found->size);
      index.move(offset, model[offset].position);
    }
    const Offset first = random.below(index.end() + 1);
    const Offset end = first + (random.one_in(300) ? 700 : 1);
    index.erase({first, end});
    model.erase(model.lower_bound(first), model.lower_bound(end));
    if (random.one_in(300)) index.pack_each([](std::uint64_t, IndexPage&) {});
  }
  EXPECT_TRUE(entries_of(index) == model);
  EXPECT_EQ(index.retained().size(), model.size());

  std::set<SegmentId> touched;
  for (const auto& [offset, entry] : model) {
    touched.insert({entry.position / segment_size, (entry.extent().end() - 1) / segment_size});
  }
  use.sweep(SIZE_MAX);
  EXPECT_EQ(use.segments(), std::vector(touched.begin(), touched.end()));

  MessageIndex restored(use);
  restored.restore_end(index.end());
  index.pack_each([&](std::uint64_t number, IndexPage& page) {
    EXPECT_TRUE(restored.restore_page(number, *IndexPage::restore(page.live(), *page.packed())));
  });
  EXPECT_TRUE(entries_of(restored) == model);

  index.erase(OffsetSet::everything);
  restored.erase(OffsetSet::everything);
  use.sweep(SIZE_MAX);
  EXPECT_TRUE(use.segments().empty());
}

TEST(MessageIndex, APageOfLikeMessagesPacksIntoAFewBytes) {
  SegmentUse use(segment_size);
  MessageIndex index(use);
  for (Offset offset = 0; offset < IndexPage::capacity; ++offset) {
    index.append(offset, {1'000'000 + (offset * 120), 120, 100});
  }
  std::size_t size = 0;
  index.pack_each([&](std::uint64_t, IndexPage& page) { size += page.packed()->size(); });
  EXPECT_GT(size, 0U);
  EXPECT_LE(size, 16U);
}

TEST(TailCache, HasTheNewestBatchAndNeverTheWrongBytes) {
  Random random(1);
  TailCache cache(1000);
  std::vector<std::pair<Position, std::string>> batches;
  for (Position position = 1; batches.size() < 300; position += 2000) {
    batches.emplace_back(position, random.bytes(random.between(1, 1100)));
    cache.add(position, batches.back().second);
    for (const auto& [start, bytes] : batches) {
      const auto found = cache.find({start, static_cast<std::uint32_t>(bytes.size())});
      ASSERT_TRUE(found ? *found == bytes : start < position || bytes.size() > 1000) << position;
    }
  }
}

}  // namespace
}  // namespace koine::test::index_test
