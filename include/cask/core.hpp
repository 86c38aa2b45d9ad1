// What every family of calls comes with. Plain C++: no nvcc is needed.
#pragma once

#include <cask/count.hpp>
#include <cask/device_value.hpp>
#include <cask/discard.hpp>
#include <cask/error.hpp>
#include <cask/host_result.hpp>
#include <cask/matrix.hpp>
#include <cask/number_traits.hpp>
#include <cask/operators.hpp>
#include <cask/options.hpp>
#include <cask/pool.hpp>
#include <cask/version.hpp>
