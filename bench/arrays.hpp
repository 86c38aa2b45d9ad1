#pragma once

#include "data.hpp"

namespace bench {

/// A row's inputs, with one set of outputs for cask and another for its peers.
class Arrays {
 public:
  Arrays(const Row& row, Arena& arena, cudaStream_t stream);

  [[nodiscard]] const Problem& ours() const { return ours_; }
  [[nodiscard]] const Problem& theirs() const { return theirs_; }

  /// Fills the outputs with a pattern, so that nothing passes for a result that an earlier call left there.
  void poison(const Problem& side) const;

  /// Gives a call that works in place its input back.
  void restore(const Problem& side) const;

  /// Without `keeps_ties`, only the first output counts.
  [[nodiscard]] bool outputs_agree(bool keeps_ties) const;

  /// The least that any implementation must move. cask must have run, since these may depend on its count.
  [[nodiscard]] double read_bytes() const;
  [[nodiscard]] double written_bytes() const;

 private:
  [[nodiscard]] Index kept() const;
  [[nodiscard]] Index items_in(Extent extent, Index kept) const;
  [[nodiscard]] Index room_for(Extent extent) const;
  char* take(Arena& arena, Index items, int item_bytes) const;
  Problem with_outputs(Arena& arena) const;

  const Row& row_;
  Problem inputs_, ours_, theirs_;
};

}  // namespace bench
