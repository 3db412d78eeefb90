#pragma once

#include "backend/opencl/discovery.hpp"
#include "backend/opencl/program_cache.hpp"

namespace markov::opencl {

/// Builds programs for one device, through the disk cache.
class Compiler {
public:
    Compiler(const FoundDevice &device, cl::Context context);

    /// Only NVIDIA's own compiler takes inline PTX.
    bool is_nvidia() const { return is_nvidia_; }
    cl::Program build(const std::string &source) const;

private:
    std::optional<cl::Program> load(const std::string &key) const;
    void save(const std::string &key, const cl::Program &program) const;

    cl::Device device_;
    cl::Context context_;
    bool is_nvidia_;
    /// All but the source that a binary depends on.
    std::string identity_;
    std::optional<ProgramCache> cache_;
};

} // namespace markov::opencl
