#include "arrays.hpp"

namespace bench {

Arrays::Arrays(const Row& row, Arena& arena, cudaStream_t stream) : row_(row) {
  inputs_.n = row.n;
  inputs_.parameter = row.parameter;
  inputs_.stream = stream;
  inputs_.workspace = row.workspace;
  inputs_.in_place = row.in_place;
  if (row.call.form != Form::whole) make_segments(row, arena, inputs_);
  if (row.capacity != 0) {
    const auto n = static_cast<int>(inputs_.n);
    int* const device_n = arena.take<int>(1);
    must(cudaMemcpyAsync(device_n, &n, sizeof n, cudaMemcpyDefault, stream));
    must(cudaStreamSynchronize(stream));
    inputs_.device_n = device_n;
    inputs_.capacity = row.capacity;
  }
  for (std::size_t i = 0; i < row.call.inputs.size(); ++i) {
    Input input = row.call.inputs[i];
    if (i == 0) input.fill = row.fill;
    Problem sized = inputs_;
    if (input.read == Extent::bins || input.read == Extent::bins_and_one || input.read == Extent::segments)
      sized.n = items_in(input.read, 0);
    sized.n *= input.width;
    inputs_.inputs[i] = take(arena, sized.n, input.item_bytes);
    fill(inputs_.inputs[i], input, sized);
  }
  ours_ = with_outputs(arena);
  theirs_ = with_outputs(arena);
}

char* Arrays::take(Arena& arena, Index items, int item_bytes) const {
  return arena.take(std::max(items, row_.capacity) * item_bytes) + (row_.misaligned ? item_bytes : 0);
}

Problem Arrays::with_outputs(Arena& arena) const {
  Problem side = inputs_;
  side.count_out = arena.take<int>(1);
  for (std::size_t i = 0; i < row_.call.outputs.size(); ++i) {
    const Output& output = row_.call.outputs[i];
    side.outputs[i] = take(arena, room_for(output.written), output.item_bytes);
    if (row_.in_place) side.inputs[i] = side.outputs[i];
  }
  return side;
}

Index Arrays::kept() const { return std::clamp<Index>(read_back(ours_.count_out, ours_.stream), 0, ours_.n); }

Index Arrays::items_in(Extent extent, Index kept) const {
  const Problem& p = inputs_;
  switch (extent) {
    case Extent::none: return 0;
    case Extent::one: return 1;
    case Extent::items: return p.n;
    case Extent::items_and_one: return p.n + 1;
    case Extent::kept: return kept;
    case Extent::rejected: return p.n - kept;
    case Extent::segments: return p.segments;
    case Extent::bins: return p.parameter;
    case Extent::bins_and_one: return p.parameter + 1;
    case Extent::k_each: return Index{p.parameter} * std::max(p.segments, 1);
  }
  return 0;
}

Index Arrays::room_for(Extent extent) const { return std::max(items_in(extent, 0), items_in(extent, inputs_.n)); }

void Arrays::poison(const Problem& side) const {
  constexpr int pattern = 0xa5;
  must(cudaMemsetAsync(side.count_out, pattern, sizeof(int), side.stream));
  for (std::size_t i = 0; i < row_.call.outputs.size(); ++i) {
    const Output& output = row_.call.outputs[i];
    must(cudaMemsetAsync(side.outputs[i], pattern, room_for(output.written) * output.item_bytes, side.stream));
  }
}

void Arrays::restore(const Problem& side) const {
  if (!row_.in_place) return;
  for (std::size_t i = 0; i < row_.call.outputs.size(); ++i) {
    must(cudaMemcpyAsync(side.outputs[i], inputs_.inputs[i], side.n * row_.call.inputs[i].item_bytes,
                         cudaMemcpyDeviceToDevice, side.stream));
  }
}

bool Arrays::outputs_agree(bool keeps_ties) const {
  const Index count = kept();
  bool same = same_bytes(ours_.count_out, theirs_.count_out, sizeof(int), ours_.stream);
  for (std::size_t i = 0; same && i < (keeps_ties ? row_.call.outputs.size() : 1); ++i) {
    const Output& output = row_.call.outputs[i];
    same = same_bytes(ours_.outputs[i], theirs_.outputs[i], items_in(output.written, count) * output.item_bytes,
                      ours_.stream);
  }
  return same;
}

double Arrays::read_bytes() const {
  const Index count = kept(), bounds_each = row_.call.form == Form::ranges ? 2 : row_.call.form == Form::offsets;
  Index bytes = bounds_each * inputs_.segments * Index{sizeof(int)};
  for (const Input& input : row_.call.inputs) bytes += items_in(input.read, count) * input.width * input.item_bytes;
  return static_cast<double>(bytes);
}

double Arrays::written_bytes() const {
  const Index count = kept();
  Index bytes = 0;
  for (const Output& output : row_.call.outputs) bytes += items_in(output.written, count) * output.item_bytes;
  return static_cast<double>(bytes);
}

}  // namespace bench
