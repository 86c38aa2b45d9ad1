// A node of a search tree in a byte a key, so that shared memory holds a level more.
#pragma once

#include <cask/detail/simt/warp.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// For each key but the last, the top 7 bits of its distance from `low`, the key before the node. Then the shift.
template <class Code, int Width>
struct NodeHint {
  using Bytes = unsigned_t<Width>;

  /// A needle passes the keys before `passed`, and none from `failed` on.
  struct Verdict {
    int passed, failed;
  };

  Bytes bytes;

  template <class CodeAt>
  CASK_DEVICE static NodeHint of(Code low, CodeAt code_at) {
    const Word excess = Word{code_at(Width - 2) - low} >> 7;
    const auto high = static_cast<unsigned>(excess >> 32);
    const int shift = 1 + (high != 0 ? 32 + log2_of(high) : log2_of(static_cast<unsigned>(excess)));
    Bytes bytes = static_cast<Bytes>(shift) << 8 * (Width - 1);
    CASK_UNROLL
    for (int i = 0; i < Width - 1; ++i) bytes |= static_cast<Bytes>((code_at(i) - low) >> shift & 127) << 8 * i;
    return {bytes};
  }

  [[nodiscard]] CASK_DEVICE Verdict judge(Code low, Code needle) const {
    const auto shift = static_cast<int>(bytes >> 8 * (Width - 1));
    const auto rough = static_cast<unsigned>(smaller<Code>((larger(needle, low) - low) >> shift, 128));
    return {count_below(rough), count_below(smaller(rough + (shift > 0 ? 1 : 0), 128U))};
  }

 private:
  [[nodiscard]] CASK_DEVICE int count_below(unsigned limit) const {
    constexpr unsigned ones = 0x01010101, tops = 128 * ones;
    int count = Width - 1;
    CASK_UNROLL
    for (int i = 0; i < Width; i += 4) {
      const auto four = static_cast<unsigned>(bytes >> 8 * i);
      count -= __popc(((four | tops) - limit * ones) & (i + 4 < Width ? tops : tops >> 8));
    }
    return count;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
