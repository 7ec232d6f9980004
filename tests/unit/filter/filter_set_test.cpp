#include "filter/filter_set.h"

#include <gmock/gmock.h>
#include <sanitizer/allocator_interface.h>

#include <array>

#include "filter/effort.h"
#include "support/random.h"
#include "unit/filter/sample.h"

namespace koine::test::filter_set_test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Places = std::vector<std::uint32_t>;

Places matching(FilterSet& set, const Sample& sample, const Codecs& codecs = real_codecs()) {
  const auto found = set.matching(codecs, sample.raw());
  Places places(found.begin(), found.end());
  std::ranges::sort(places);
  return places;
}

std::uint64_t effort_of(const Filter& filter, const Sample& sample) {
  FilterSet set({filter});
  matching(set, sample);
  return set.effort();
}

TEST(FilterSets, EveryFormOfANumberFindsItsKey) {
  FilterSet set({expression("n == 7"), selector("7.0 = n"), selector("n = '7'"),
                 selector("n IN (7, 7.0, '7')"), expression("n == 8"), Filter()});
  EXPECT_THAT(matching(set, Sample::typed({{"n", {7}}})), ElementsAre(0, 1, 3, 5));
  EXPECT_THAT(matching(set, Sample::typed({{"n", {7.0}}})), ElementsAre(0, 1, 3, 5));
  EXPECT_THAT(matching(set, Sample::typed({{"n", {"7"s}}})), ElementsAre(2, 3, 5));
  EXPECT_THAT(matching(set, Sample::untyped({{"n", "7"}})), ElementsAre(0, 1, 2, 3, 5));
  EXPECT_THAT(matching(set, Sample::typed({{"n", {7.5}}})), ElementsAre(5));
}

TEST(FilterSets, TheNumberOfEqualityFiltersCostsNothing) {
  const Sample sample = Sample::typed({{"kind", {"order"s}}, {"n", {0}}});
  for (const std::string shape :
       {"n = ", "kind = 'order' AND n > -1 AND n = ", "n IN ('a') OR n = "}) {
    std::vector<Filter> filters;
    filters.reserve(100);
    for (int key = 0; key < 100; ++key) filters.push_back(selector(shape + std::to_string(key)));
    const std::uint64_t effort_of_one = effort_of(filters[0], sample);
    FilterSet set(std::move(filters));
    EXPECT_THAT(matching(set, sample), ElementsAre(0));
    EXPECT_EQ(set.effort(), effort_of_one) << shape;
  }
}

class CountingCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Amqp09; }
  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    ++decodes;
    return amqp09::codec().decode(raw);
  }
  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    ++searches;
    return amqp09::codec().find_header(raw, name);
  }

  mutable int decodes = 0;
  mutable int searches = 0;
};

TEST(FilterSets, AHeaderIsFoundOnceAndAMessageIsDecodedOnlyOnDemand) {
  const CountingCodec codec;
  Codecs codecs;
  codecs.add(codec);
  FilterSet set({expression("n == 1"), expression("n > 0 && n < 9"),
                 selector("n > 1 AND JMSPriority > 3 AND JMSType IS NULL")});

  EXPECT_THAT(matching(set, Sample::typed({{"n", {1}}}), codecs), ElementsAre(0, 1));
  EXPECT_EQ(codec.searches, 1);
  EXPECT_EQ(codec.decodes, 0);

  EXPECT_THAT(matching(set, Sample::typed({{"n", {2}}}), codecs), ElementsAre(1, 2));
  EXPECT_EQ(codec.searches, 2);
  EXPECT_EQ(codec.decodes, 1);
}

std::size_t allocations = 0;

TEST(FilterSets, EvaluationDoesNotAllocate) {
  static const int installed = __sanitizer_install_malloc_and_free_hooks(
      [](const volatile void*, std::size_t) { ++allocations; }, [](const volatile void*) {});
  ASSERT_NE(installed, 0);
  const Filter filter = selector("s LIKE '%a_a%' AND n * 2 BETWEEN 1 AND 20 AND n IN (7, 'x')");
  FilterSet set({filter, expression("n == 7"), expression("s > \"a\"")});
  const std::string text(100, 'a');
  const Codecs& codecs = real_codecs();
  for (const Sample& sample :
       {Sample::typed({{"s", {text}}, {"n", {7}}}), Sample::untyped({{"s", text}, {"n", "7.0"}})}) {
    const std::size_t before = allocations;
    ASSERT_GT(before, 0);
    const bool matches = filter.matches(codecs, sample.raw());
    const std::size_t count = set.matching(codecs, sample.raw()).size();
    EXPECT_EQ(allocations, before);
    EXPECT_TRUE(matches);
    EXPECT_EQ(count, 3);
  }
}

TEST(FilterSets, EffortGrowsWithTheBytesThatAreRead) {
  const Sample small = Sample::typed({{"s", {"a"s}}});
  const Sample large = Sample::typed({{"s", {std::string(100'000, 'a')}}});
  const std::uint64_t search = effort_of(selector("s IS NULL"), large);
  EXPECT_GT(search, effort_of(selector("s IS NULL"), small) + 1000);
  EXPECT_GT(effort_of(selector("s = s"), large), search + 1000);
  EXPECT_GT(effort_of(selector("s LIKE '%b%'"), large), search + 1000);
}

TEST(FilterSets, AnEvaluationThatCostsTooMuchIsNoMatch) {
  const Sample large = Sample::typed({{"s", {std::string(120'000, 'a')}}});
  std::string many_names;
  for (int name = 0; name < 500; ++name) many_names += "n" + std::to_string(name) + " OR ";
  for (const std::string& costly : {"s LIKE '%" + repeated("a_", 2000) + "b%' OR ",
                                    repeated("s LIKE '%b%' OR ", 250), many_names}) {
    const Filter filter = selector(costly + "TRUE");
    FilterSet set({filter});
    EXPECT_THAT(matching(set, large), IsEmpty());
    EXPECT_LT(set.effort(), filter::Effort::steps_max * 11 / 10);
    EXPECT_FALSE(large.passes(filter));
    EXPECT_TRUE(Sample::typed({{"s", {"a"s}}}).passes(filter));
  }
  EXPECT_TRUE(large.passes(selector("s LIKE '" + repeated("%a", 2000) + "'")));
}

TEST(FilterSets, CostlyFiltersAreTriedInSlicesThatOtherMessagesMayComeBetween) {
  const std::string text(100'000, 'a');
  const std::array samples{Sample::typed({{"s", {text + "7"}}, {"n3", {1}}, {"n90", {1}}}),
                           Sample::typed({{"s", {text + "8"}}, {"n4", {1}}, {"n91", {2}}})};
  std::vector<Filter> filters{Filter()};
  for (int key = 0; key < 100; ++key) {
    filters.push_back(selector("s LIKE '%a" + std::to_string(key) + "%'"));
    filters.push_back(selector("n" + std::to_string(key) + " = 1"));
  }
  FilterSet set(filters);
  std::array<Places, 2> found;
  int calls = 0;
  while (found[0].empty() || found[1].empty()) {
    const std::size_t which = calls++ % 2;
    const std::uint64_t before = set.effort();
    const auto places = set.matching_in_slices(real_codecs(), samples[which].raw(), {0, which});
    ASSERT_LT(set.effort() - before, 2 * FilterSet::effort_per_slice);
    ASSERT_LT(calls, 100);
    if (places) found[which].assign(places->begin(), places->end());
  }
  EXPECT_GT(calls, 10);
  EXPECT_THAT(found[0], testing::UnorderedElementsAre(0, 8, 15, 182));
  EXPECT_THAT(found[1], testing::UnorderedElementsAre(0, 10, 17));
}

/// Draws filters and messages from few enough names and values that they often meet.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  Filter filter() {
    is_selector_ = random_.one_in(2);
    return is_selector_ ? selector(condition(2)) : expression(condition(2));
  }

  Sample sample() {
    static const std::vector<Value> values{{0},
                                           {1},
                                           {2},
                                           {-0.0},
                                           {1.0},
                                           {1.5},
                                           {"1"s},
                                           {"a"s},
                                           {true},
                                           {Binary{"a"}},
                                           {std::int64_t{9007199254740992}},
                                           {std::int64_t{9007199254740993}},
                                           {0x1p53}};
    Table typed;
    std::vector<stomp::Header> untyped;
    for (const char* name : {"x", "y"}) {
      if (random_.one_in(6)) continue;
      typed.push_back({name, random_.pick(values)});
      untyped.push_back({name, one_of({"0", "1", "01", "1.0", "a", "", "9007199254740993"})});
    }
    return random_.one_in(3) ? Sample::untyped(untyped) : Sample::typed(typed);
  }

 private:
  const char* one_of(std::initializer_list<const char*> texts) { return random_.pick(texts); }

  std::string constant() {
    if (random_.one_in(2)) return one_of({"0", "1", "2", "9007199254740992", "9007199254740993"});
    return is_selector_ ? one_of({"'1'", "'a'", "''", "1.0", "1.5", "-0.0"})
                        : one_of({"\"1\"", "\"a\"", "\"\""});
  }

  std::string comparison() {
    const std::string name = one_of({"x", "x", "y"});
    const std::string value = constant();
    const std::string equals = is_selector_ ? " = " : " == ";
    switch (random_.below(8)) {
      case 0: return value + equals + name;
      case 1: return name + " != " + value;
      case 2: return name + equals + one_of({"y", "true", "1 + 1"});
      case 3:
        return is_selector_ ? name + " IN (" + value + ", " + constant() + ")"
                            : name + " < " + value;
      default: return name + equals + value;
    }
  }

  std::string condition(int depth) {
    if (depth == 0 || random_.one_in(3)) return comparison();
    const std::string left = "(" + condition(depth - 1) + ")";
    if (random_.one_in(5)) return (is_selector_ ? "NOT " : "!") + left;
    const std::string joint = is_selector_ ? one_of({" AND ", " OR "}) : one_of({" && ", " || "});
    return left + joint + condition(depth - 1);
  }

  Random random_;
  bool is_selector_ = false;
};

TEST(FilterSets, AgreeWithEachFilterAlone) {
  std::size_t matches = 0;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Generator generator(seed);
    std::vector<Filter> filters(40);
    for (Filter& filter : filters) filter = generator.filter();
    FilterSet set(filters);
    for (int round = 0; round < 30; ++round) {
      const Sample sample = generator.sample();
      Places expected;
      for (std::uint32_t place = 0; place < filters.size(); ++place) {
        if (sample.passes(filters[place])) expected.push_back(place);
      }
      ASSERT_EQ(matching(set, sample), expected) << "seed " << seed << ", round " << round;
      matches += expected.size();
    }
  }
  EXPECT_GT(matches, 1000);
}

}  // namespace
}  // namespace koine::test::filter_set_test
