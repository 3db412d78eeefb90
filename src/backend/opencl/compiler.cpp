#include "backend/opencl/compiler.hpp"

namespace markov::opencl {
namespace {

constexpr const char *build_options = "-cl-std=CL1.2 -w";

std::string identity_of(const cl::Device &device) {
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    return text(platform.getInfo<CL_PLATFORM_NAME>(), "\n", platform.getInfo<CL_PLATFORM_VERSION>(),
                "\n", device.getInfo<CL_DEVICE_NAME>(), "\n", device.getInfo<CL_DEVICE_VERSION>(),
                "\n", device.getInfo<CL_DRIVER_VERSION>(), "\n", build_options, "\n");
}

} // namespace

// PoCL keeps a cache of its own, and to give out a binary it compiles every kernel once more. So
// processors get no cache unless it is asked for.
Compiler::Compiler(const FoundDevice &device, cl::Context context)
    : device_(device.handle), context_(std::move(context)),
      is_nvidia_(device_.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") !=
                 std::string::npos),
      identity_(identity_of(device_)),
      cache_(ProgramCache::from_environment(device.info.kind != "cpu")) {}

cl::Program Compiler::build(const std::string &source) const {
    const std::string key = identity_ + source;
    if (auto known = load(key))
        return *known;
    cl::Program program(context_, source);
    program.build(build_options);
    save(key, program);
    return program;
}

std::optional<cl::Program> Compiler::load(const std::string &key) const try {
    const auto binary = cache_ ? cache_->find(key) : std::nullopt;
    if (!binary)
        return std::nullopt;
    cl::Program program(context_, {device_}, {*binary});
    program.build(build_options);
    return program;
} catch (const cl::Error &) {
    return std::nullopt;
}

void Compiler::save(const std::string &key, const cl::Program &program) const try {
    if (cache_)
        for (const Binary &binary : program.getInfo<CL_PROGRAM_BINARIES>())
            if (!binary.empty())
                cache_->keep(key, binary);
} catch (const cl::Error &) {
    // A driver need not give out binaries.
}

} // namespace markov::opencl
