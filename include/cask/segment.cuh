// All calls on segments.
#pragma once

#include <cask/segment_reduce.cuh>
#include <cask/segment_sort.cuh>
#include <cask/top_k.cuh>
