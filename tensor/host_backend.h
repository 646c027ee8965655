#pragma once

#include "recto/tensor/backend.h"
#include "recto/tensor/memory.h"

namespace recto {

// What the backends that compute in the host's own memory have in common.
class HostBackend : public Backend {
 public:
  Buffer allocate(std::size_t count) const final { return allocate_on_host(count); }
  void discard(std::span<float> memory) const final { discard_on_host(memory); }
  void upload(std::span<const float> values, const Tensor& target) const final;
  void download(const Tensor& source, std::span<float> values) const final;
  void gather_rows(Workspace& workspace, std::span<const Selection> selections,
                   Images outputs) const final;
};

}  // namespace recto
