#pragma once

#include "backend/lanes/sweep.hpp"

namespace markov {

/// What the fast back ends share: planning lanes, checking them and choosing the precision.
class LaneBackend : public Backend {
public:
    Outcome infer(const Context &context, const Job &job) final;

private:
    /// The context's precision is a wish; `arithmetic` is what to run.
    virtual std::unique_ptr<Sweeper> bind(const Context &context, const Job &job, KernelShape shape,
                                          Arithmetic arithmetic) = 0;

    Outcome infer_in(const Context &context, const Job &job, Arithmetic arithmetic);
};

} // namespace markov
