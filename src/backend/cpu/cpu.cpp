#include "backend/cpu/cpu.hpp"

#include "backend/cpu/calculator.hpp"
#include "backend/cpu/multiply.hpp"
#include "backend/cpu/swarm.hpp"
#include "backend/cpu/walker.hpp"
#include "backend/lanes/lane_backend.hpp"
#include "base/process.hpp"

namespace markov {
namespace {

/// The best comes last.
std::vector<const cpu::InstructionSet *> find_instruction_sets() {
    std::vector<const cpu::InstructionSet *> sets{&cpu::baseline_kernels};
#ifdef MARKOV_HAS_X86_KERNELS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2")) {
        sets.push_back(&cpu::avx2_kernels);
#ifndef MARKOV_WITHOUT_AVX512
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
            __builtin_cpu_supports("avx512cd"))
            sets.push_back(&cpu::avx512_kernels);
#endif
    }
#endif
    return sets;
}

/// An empty name means the best.
const cpu::InstructionSet &instruction_set_named(std::string_view name) {
    static const auto sets = find_instruction_sets();
    if (name.empty())
        return *sets.back();
    for (const cpu::InstructionSet *set : sets)
        if (name == set->name)
            return *set;
    if (name != "avx2" && name != "avx512")
        reject("instruction_set is \"", name, "\", but must be auto, baseline, avx2 or avx512");
    fail(MARKOV_ERROR_UNSUPPORTED, "instruction_set is \"", name,
         "\", which this processor or this build lacks");
}

class CpuBackend final : public LaneBackend {
public:
    std::string_view name() const override { return "cpu"; }
    std::string device_name() const override { return processor_name(); }

    std::string_view instruction_set(const Tuning &tuning) const override {
        return chosen_instruction_set(tuning.instruction_set);
    }

    std::unique_ptr<Walker> walker(const Context &context, const Transitions &links,
                                   const Jumps &jumps, const Copies &copies) override {
        return cpu::make_walker(context, links, jumps, copies);
    }

    std::unique_ptr<Swarm> swarm(const Context &context, const Dynamics &dynamics,
                                 const SwarmShare &share) override {
        return cpu::make_swarm(context, dynamics, share);
    }

    std::unique_ptr<Calculator> calculator(const Context &context) override {
        return cpu::make_calculator(context);
    }

private:
    Trace multiply_dense(const Context &context, const Transitions &matrix, const Copies &copies,
                         std::span<double> vectors, Index steps) override {
        const auto &set = instruction_set_named(context.tuning.instruction_set);
        const KernelShape shape = choose_shape(matrix.states(), context.tuning);
        if (context.precision == Precision::float32)
            cpu::multiply(context, set.float32, shape, matrix, copies, vectors, steps);
        else
            cpu::multiply(context, set.float64, shape, matrix, copies, vectors, steps);
        return {shape, context.precision};
    }

    std::unique_ptr<Sweeper> bind(const Context &context, const Job &job, KernelShape shape,
                                  Arithmetic arithmetic) override {
        const auto &set = instruction_set_named(context.tuning.instruction_set);
        return arithmetic.precision == Precision::float32
                   ? cpu::make_sweeper(context, job, shape, arithmetic.reach, set.float32)
                   : cpu::make_sweeper(context, job, shape, arithmetic.reach, set.float64);
    }
};

} // namespace

std::unique_ptr<Backend> make_cpu_backend() {
    return std::make_unique<CpuBackend>();
}

std::string_view chosen_instruction_set(std::string_view name) {
    return instruction_set_named(name).name;
}

void require_instruction_set(std::string_view name) {
    instruction_set_named(name.empty() ? " " : name);
}

} // namespace markov
