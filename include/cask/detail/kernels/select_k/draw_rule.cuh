// What the settings of a draw come to, for one row.
#pragma once

#include <cask/detail/kernels/select_k/goals.cuh>
#include <cask/detail/kernels/select_k/strands.cuh>

namespace cask::detail {
inline namespace CASK_BUILD {

/// Rows of up to this length are drawn from by some lanes, and others by blocks. The two differ in their draws, so
/// nothing but the length may choose between them.
template <class Logit>
constexpr int longest_short_draw = sizeof(Logit) <= 4 ? 512 : 256;

template <class Logit>
struct DrawRule {
  using Real = widened_t<Logit>;

  Strands<Logit> strands;
  Index top_k;  // 0 for all, and -1 if there is no draw
  double top_p;
  double reach;  // min-p rules out logits that are further below the greatest
  Word seed;

  template <class Seeds>
  CASK_DEVICE static DrawRule of(const typename Strands<Logit>::Key* keys, Span span, const SamplingSettings& settings,
                                 const Seeds& seeds, Index number) {
    const double temperature = read_setting(settings.temperature, number), top_k = read_setting(settings.top_k, number),
                 top_p = read_setting(settings.top_p, number), min_p = read_setting(settings.min_p, number);
    DrawRule rule{};
    rule.strands = Strands<Logit>::of(keys, clipped(span, largest_index), temperature);
    rule.top_p = top_p;
    rule.seed = mixed(detail::convert<Word>(detail::read(seeds, number)));
    const Index length = rule.strands.length;
    if (top_k >= 1 && top_k < static_cast<double>(length)) rule.top_k = static_cast<Index>(top_k);
    if (temperature == 0 || top_p == 0 || min_p > 1) rule.top_k = 1;
    if (length == 0 || !(temperature >= 0 && top_p >= 0 && min_p >= 0 && top_k == top_k)) rule.top_k = -1;
    rule.reach = min_p > 0 ? -log(min_p) * temperature : -1;
    if (!(rule.reach >= 0)) rule.reach = highest_number<double>;
    return rule;
  }

  /// The row's random bits for one `use`.
  [[nodiscard]] CASK_DEVICE Word bits_for(Word use) const { return mixed(seed + use); }

  /// By min-p.
  [[nodiscard]] CASK_DEVICE Real least_allowed(Real greatest) const {
    const double exact = larger<double>(detail::convert<double>(greatest) - reach, Strands<Logit>::lowest);
    const auto nearest = detail::convert<Real>(exact);
    return detail::convert<double>(nearest) < exact ? -detail::just_below(-nearest) : nearest;
  }

  /// A weight of up to 1 as an integer, so that the order of a sum does not matter.
  CASK_DEVICE static Word mass_of(float weight) { return static_cast<Word>(weight * 0x1p50F); }

 private:
  /// SplitMix64.
  CASK_DEVICE static Word mixed(Word number) {
    Word bits = (number + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
  }
};

}  // namespace CASK_BUILD
}  // namespace cask::detail
