#include "unwritten.hpp"

#include "fill.hpp"

namespace cask::python {
namespace {

using detail::AnySegments;
using detail::ItemType;
using detail::Length;
using detail::Parameter;
using detail::Request;

/// In every byte, it makes -1 or 0.
unsigned char filler(const Parameter& output) {
  return output.items == detail::Items::indices || output.items == detail::Items::segment_ids ? 0xff : 0;
}

/// Whether every value of an integer type lies in [0, bins).
bool always_below(ItemType type, std::int64_t bins) {
  if (type.kind == ItemType::boolean) return bins >= 2;
  return type.kind == ItemType::unsigned_integer && type.bytes < 8 && bins >= std::int64_t{1} << (8 * type.bytes);
}

bool may_have_gaps(const Request& request, const Parameter& output) {
  const auto* const segments = request.find<AnySegments>();
  if (output.length == Length::items) return segments != nullptr && segments->form == AnySegments::ranges;
  const bool is_kth =
      output.items == detail::Items::copies && (output.length == Length::one || output.length == Length::each_segment);
  if (output.length != Length::filled_slots && !is_kth) return false;
  const std::int64_t shortest = segments == nullptr ? extent_of(*request.find<Count>()).capacity : segments->row_length;
  return *request.find<std::int64_t>() > shortest - (is_kth ? 1 : 0);
}

/// The end of what a call has kept: its count, or else the total of its bins. It has no array if nothing needs a fill,
/// since the host cuts the output to its count, or since no item can miss the bins.
DeviceInteger end_of_kept(const Request& request) {
  const detail::Schema& schema = *request.schema;
  if (const int count = count_place(schema); count >= 0) return {request.array(count), 0};
  for (int place = 0; place < schema.size; ++place) {
    if (schema.parameters[place].length != Length::bins_and_total) continue;
    const std::int64_t bins = *request.find<std::int64_t>();
    if (!always_below(request.array(0).type, bins)) return {request.array(place), bins};
  }
  return {};
}

}  // namespace

int count_place(const detail::Schema& schema) {
  for (const Parameter& parameter : schema) {
    if (parameter.items == detail::Items::counts && parameter.length == Length::one)
      return static_cast<int>(&parameter - schema.begin());
  }
  return -1;
}

cudaError_t fill_before(const Request& request, const FreshItems& fresh) {
  for (int place = 0; place < request.schema->size; ++place) {
    const Parameter& output = request.schema->parameters[place];
    if (fresh[place] == 0 || !may_have_gaps(request, output)) continue;
    const detail::AnyArray& out = request.array(place);
    CASK_TRY_CUDA(cudaMemsetAsync(out.data, filler(output), fresh[place] * out.type.bytes, request.options.stream()));
  }
  return cudaSuccess;
}

cudaError_t fill_after(const Request& request, const FreshItems& fresh) {
  const auto* const segments = request.find<AnySegments>();
  const auto* const matrix = request.find<detail::AnyMatrix>();
  const std::int64_t width = matrix == nullptr ? 1 : matrix->width;
  for (int place = 0; place < request.schema->size; ++place) {
    if (fresh[place] == 0) continue;
    const Parameter& output = request.schema->parameters[place];
    DeviceInteger begin, end;
    if (is_kept(output.length)) {
      end = end_of_kept(request);
    } else if (output.length == Length::items && segments != nullptr && segments->form == AnySegments::offsets) {
      begin = {segments->begins, 0};
      end = {segments->begins, extent_of(segments->count).capacity};
    }
    if (end.array.data == nullptr) continue;
    const detail::AnyArray& out = request.array(place);
    CASK_TRY(fill_outside(out.data, fresh[place] / width, width * out.type.bytes, filler(output), begin, end,
                          request.options.stream()));
  }
  return cudaSuccess;
}

}  // namespace cask::python
