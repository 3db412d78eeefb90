#pragma once

#include "algorithm/predict/stream.hpp"
#include "engine/handles.hpp"

#include <mutex>

struct markov_stream {
    markov_stream(std::shared_ptr<markov::Engine> owner, const markov::Stream &start)
        : engine(std::move(owner)), stream(start) {}

    std::shared_ptr<markov::Engine> engine;
    markov::Lazy<std::string> fingerprint;
    /// Guards what follows. It is never held while a progress callback runs.
    mutable std::mutex mutex;
    markov::Stream stream;
    /// Whether a block is being added to a copy, which will take the stream's place.
    bool is_awaiting_block = false;
};
