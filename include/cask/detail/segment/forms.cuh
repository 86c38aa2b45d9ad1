// The three ways to describe segments, as a call sees them. A form checks its description, and gives the engines
//   spans(), where each segment really lies
//   bounds(), and gather(items) through which to reach the items
//   known_items(), items(), longest()
//   scratch(), and prepare(), which runs any pass that has to come first
#pragma once

#include <cask/detail/reduce/dispatch.cuh>
#include <cask/detail/scan/pass.cuh>
#include <cask/detail/segment/gathered.cuh>
#include <cask/segments.hpp>

namespace cask::detail {
inline namespace CASK_BUILD {

template <class Offsets>
struct IntegerOffsets {
  static constexpr bool value = std::is_integral_v<item_t<Offsets>> && compiles<subscript_t, Offsets>;
  static_assert(value, "cask: offsets must be a device pointer or iterator to integers, cask::Rows or cask::Ranges");
};

/// For CASK_DEBUG: k if segment k is bad.
template <class Spans>
struct BadSegment {
  Spans spans;
  Index limit;

  CASK_DEVICE Index operator()(Index k) const {
    const Span span = spans(k);
    return span.begin < 0 || span.end < span.begin || span.end > limit ? k : largest_index;
  }
};

/// With CASK_DEBUG, refuses the first segment that runs backwards or leaves [0, limit].
template <class Spans>
void check_segments(Invocation& call, const Count& count, BadSegment<Spans> test) {
  if (!call.debugging()) return;
  const HostResult<Index> first_bad;
  const Generated<Index, decltype(test)> verdicts{{}, test};
  if (!call.check(detail::extreme<Minimum>("CASK_DEBUG", WholeArray(count), verdicts, first_bad, call.stream())))
    return;
  if (!call.check(first_bad.wait()) || first_bad.value() == largest_index) return;
  const auto k = static_cast<long long>(first_bad.value());
  if (test.spans.ends_shift != 0) {
    call.refuse(
        "offsets[%lld] and offsets[%lld] are out of order or out of range; offsets must not fall, and must lie "
        "within the array",
        k, k + 1);
  } else {
    call.refuse("begins[%lld] and ends[%lld] are out of order or out of range; a range must lie within the array", k,
                k);
  }
}

/// What the forms have in common, and what most of them answer.
class FormBase {
 public:
  CASK_EITHER_SIDE
  template <class Call>
  CASK_HOST_DEVICE FormBase(Call& call, const Count& count)
      : count_(count), segments_(call.count("num_segments", count)) {
    call.reads_late("num_segments", segments_);
  }

  [[nodiscard]] CASK_HOST_DEVICE const Extent& segments() const { return segments_; }
  [[nodiscard]] CASK_HOST_DEVICE Index known_items() const { return first_item(segments_.capacity); }
  [[nodiscard]] CASK_HOST_DEVICE ChainSize items() const { return ChainSize::unknown(); }
  [[nodiscard]] CASK_HOST_DEVICE Index longest() const { return 0; }  // as far as the host knows
  [[nodiscard]] CASK_HOST_DEVICE ScratchSize scratch() const { return {}; }
  template <class Call>
  CASK_HOST_DEVICE void prepare(Call&, void*) {}

  CASK_EITHER_SIDE
  template <class Items>
  [[nodiscard]] CASK_HOST_DEVICE Items gather(const Items& items) const {
    return items;
  }

 protected:
  Count count_;
  Extent segments_;
};

template <class Offsets>
class Form : public FormBase {
 public:
  using Spans = ListedSpans<Offsets, Offsets>;

  CASK_EITHER_SIDE
  template <class Call>
  CASK_HOST_DEVICE Form(Call& call, const Offsets& offsets, const Count& count)
      : FormBase(call, count), offsets_(offsets) {
    const Index known = detail::known_items(segments_);
    call.reads("offsets", offsets, known == 0 ? 0 : saturated_sum(known, 1));
  }

  void debug(Invocation& call, Index limit) const { check_segments(call, count_, BadSegment<Spans>{spans(), limit}); }
  [[nodiscard]] CASK_HOST_DEVICE Spans spans() const { return {offsets_, offsets_, 1}; }
  [[nodiscard]] CASK_HOST_DEVICE OffsetBounds<Offsets> bounds() const { return {offsets_}; }

 private:
  Offsets offsets_;
};

template <>
class Form<Rows> : public FormBase {
 public:
  using Spans = RowSpans;

  CASK_EITHER_SIDE
  template <class Call>
  CASK_HOST_DEVICE Form(Call& call, const Rows& rows, const Count& count)
      : FormBase(call, count), length_(rows.length) {
    if (length_ < 0 || length_ >= largest_index / larger<Index>(segments_.capacity, 1)) {
      call.refuse("Rows has length %lld; it must not be negative, nor the matrix have 2^63 items",
                  static_cast<long long>(length_));
      length_ = 0;
    }
  }

  void debug(Invocation&, Index) const {}
  [[nodiscard]] CASK_HOST_DEVICE Spans spans() const { return {length_}; }
  [[nodiscard]] CASK_HOST_DEVICE RowBounds bounds() const { return {length_}; }
  [[nodiscard]] CASK_HOST_DEVICE Index known_items() const {
    return detail::known_items({segments_.capacity * length_, nullptr, segments_.device_bytes});
  }
  [[nodiscard]] CASK_HOST_DEVICE ChainSize items() const {
    return {segments_.capacity * length_, segments_.device_bytes != 0};
  }
  [[nodiscard]] CASK_HOST_DEVICE Index longest() const { return length_; }

 private:
  Index length_;
};

template <class Begins, class Ends>
class Form<Ranges<Begins, Ends>> : public FormBase {
  using Lengths = Generated<Index, LengthOf<ListedSpans<Begins, Ends>>>;
  using OffsetsPass = ScanPass<ScanKind::exclusive_with_total, Addition<Index>, Lengths, Index*, OneRun>;

 public:
  using Spans = ListedSpans<Begins, Ends>;

  CASK_EITHER_SIDE
  template <class Call>
  CASK_HOST_DEVICE Form(Call& call, const Ranges<Begins, Ends>& ranges, const Count& count)
      : FormBase(call, count), ranges_(ranges) {
    call.reads("begins", ranges.begins, detail::known_items(segments_));
    call.reads("ends", ranges.ends, detail::known_items(segments_));
  }

  void debug(Invocation& call, Index limit) const { check_segments(call, count_, BadSegment<Spans>{spans(), limit}); }
  [[nodiscard]] CASK_HOST_DEVICE ScratchSize scratch() const {
    return {chain().state_bytes(), align_scratch(bytes_of<Index>(saturated_sum(segments_.capacity, 1)))};
  }
  CASK_EITHER_SIDE
  template <class Call>
  CASK_HOST_DEVICE void prepare(Call& call, void* data) {
    offsets_ = static_cast<Index*>(data);
    chain().enqueue(call, OffsetsPass{{}, Lengths{{}, {spans()}}, offsets_, {segments_}, 0});
  }

  [[nodiscard]] CASK_HOST_DEVICE Spans spans() const { return {ranges_.begins, ranges_.ends, 0}; }
  [[nodiscard]] CASK_HOST_DEVICE OffsetBounds<const Index*> bounds() const { return {offsets_}; }

  CASK_EITHER_SIDE
  template <class Items>
  [[nodiscard]] CASK_HOST_DEVICE Gathered<Items, Begins> gather(const Items& items) const {
    return {items, ranges_.begins, offsets_, segments_};
  }

 private:
  [[nodiscard]] CASK_HOST_DEVICE Chain<OffsetsPass> chain() const {
    return Chain<OffsetsPass>(ChainSize::of(segments_));
  }

  Ranges<Begins, Ends> ranges_;
  Index* offsets_ = nullptr;
};

template <class Segments>
struct DescribesSegments : IntegerOffsets<Segments> {};
template <>
struct DescribesSegments<Rows> : std::true_type {};
template <class Begins, class Ends>
struct DescribesSegments<Ranges<Begins, Ends>> : std::conjunction<IntegerOffsets<Begins>, IntegerOffsets<Ends>> {};

}  // namespace CASK_BUILD
}  // namespace cask::detail
