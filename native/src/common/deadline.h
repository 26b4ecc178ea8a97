// Lets a caller bound or cancel a native call that runs on another thread.
#pragma once

#include <atomic>
#include <chrono>
#include <limits>
#include <stdexcept>

namespace tilmach {

struct DeadlineExceeded : std::runtime_error {
  DeadlineExceeded() : std::runtime_error("the deadline passed") {}
};

class Deadline {
 public:
  explicit Deadline(double seconds = std::numeric_limits<double>::infinity())
      : expiry_(now() + seconds) {}

  void cancel() { cancelled_ = true; }
  double remaining() const { return cancelled_ ? 0 : expiry_ - now(); }

  void check() const {
    if (remaining() <= 0) throw DeadlineExceeded();
  }

 private:
  static double now() {
    const auto since_epoch = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(since_epoch).count();
  }

  double expiry_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace tilmach
