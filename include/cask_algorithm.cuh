// All of cask.
#pragma once

#include <cask/block.cuh>
#include <cask/call.hpp>
#include <cask/histogram.cuh>
#include <cask/reduce.cuh>
#include <cask/scan.cuh>
#include <cask/segment.cuh>
#include <cask/select.cuh>
#include <cask/sort.cuh>
