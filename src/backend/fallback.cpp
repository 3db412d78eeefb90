#include "backend/fallback.hpp"

#include "backend/calculator.hpp"

namespace markov {

Fallback::~Fallback() {
    if (!is_on_host_)
        failures_ = 0;
}

Fallback *Fallback::ready_in(const Context &context) {
    auto *const fallback = dynamic_cast<Fallback *>(&context.backend);
    return fallback != nullptr && !fallback->is_on_host() ? fallback : nullptr;
}

bool Fallback::hand_over(const Error &error) {
    if (error.status() != MARKOV_ERROR_DEVICE && error.status() != MARKOV_ERROR_OUT_OF_MEMORY)
        return false;
    if (!is_on_host_.exchange(true) && error.status() == MARKOV_ERROR_DEVICE)
        ++failures_;
    return true;
}

std::string_view Fallback::instruction_set(const Tuning &tuning) const {
    return active().instruction_set(tuning);
}

Outcome Fallback::infer(const Context &context, const Job &job) {
    return active().infer(context, job);
}

std::unique_ptr<Walker> Fallback::walker(const Context &context, const Transitions &links,
                                         const Jumps &jumps, const Copies &copies) {
    return active().walker(context, links, jumps, copies);
}

std::unique_ptr<Swarm> Fallback::swarm(const Context &context, const Dynamics &dynamics,
                                       const SwarmShare &share) {
    return active().swarm(context, dynamics, share);
}

std::unique_ptr<Calculator> Fallback::calculator(const Context &context) {
    return active().calculator(context);
}

Trace Fallback::multiply_dense(const Context &context, const Transitions &matrix,
                               const Copies &copies, std::span<double> vectors, Index steps) {
    return active().multiply(context, matrix, copies, vectors, steps);
}

bool has_fallen_back(const Context &context) {
    const auto *const fallback = dynamic_cast<const Fallback *>(&context.backend);
    return context.device_failed || (fallback != nullptr && fallback->is_on_host());
}

} // namespace markov
