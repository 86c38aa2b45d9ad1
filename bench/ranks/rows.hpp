#pragma once

#include <nccl.h>

#include <functional>
#include <string>

namespace bench {

/// Times each call across ranks beside the same call on this rank's part alone. Rank 0 prints a row for each.
/// `traffic` describes what was sent since it was last asked.
void time_across_ranks(ncclComm_t comm, const std::function<std::string()>& traffic);

}  // namespace bench
