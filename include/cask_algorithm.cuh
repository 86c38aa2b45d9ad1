// All of cask.
#pragma once

#include <cask/block.cuh>
#include <cask/call.hpp>
#include <cask/group.cuh>
#include <cask/histogram.cuh>
#include <cask/merge.cuh>
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/search.cuh>
#include <cask/segment.cuh>
#include <cask/select.cuh>
#include <cask/sort.cuh>
#include <cask/warp.cuh>
