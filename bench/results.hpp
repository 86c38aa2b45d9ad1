#pragma once

#include "machine.hpp"
#include "measure.hpp"

namespace bench {

/// Prints each result, and appends it to a JSON array in a file, which is whole after every record.
class Results {
 public:
  /// With an empty path it only prints.
  explicit Results(std::string path);

  void add(const Machine& machine) const;
  void add(const Crossover& crossover) const;
  void add(const Row& row, const Result& result, const Machine& machine, double seconds) const;
  void add_failure(const std::string& title, const std::string& error) const;

 private:
  void append(const std::string& record) const;

  std::string path_;
};

}  // namespace bench
