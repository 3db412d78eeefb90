#include "capi/stream.hpp"
#include "base/file.hpp"
#include "base/per_thread.hpp"
#include "capi/arguments.hpp"
#include "io/stream_file.hpp"

using namespace markov;

namespace {

std::unique_lock<std::mutex> lock_for_push(markov_stream &handle) {
    std::unique_lock lock(handle.mutex);
    if (handle.is_awaiting_block)
        reject("the stream is in the middle of a block, and takes no other push until that ends");
    return lock;
}

/// Lets go of the lock while it lives, so that a progress callback may read the stream.
class AwaitedBlock {
public:
    explicit AwaitedBlock(markov_stream &handle) : handle_(handle) {
        handle_.is_awaiting_block = true;
        handle_.mutex.unlock();
    }
    ~AwaitedBlock() {
        handle_.mutex.lock();
        handle_.is_awaiting_block = false;
    }
    AwaitedBlock(const AwaitedBlock &) = delete;
    AwaitedBlock &operator=(const AwaitedBlock &) = delete;

private:
    markov_stream &handle_;
};

std::string json_of(const markov_stream &handle) {
    const std::string &fingerprint =
        handle.fingerprint.get([&] { return model_fingerprint(handle.stream.model()); });
    std::unique_lock lock(handle.mutex);
    const StreamState state = handle.stream.state();
    lock.unlock();
    return stream_to_json(state, fingerprint);
}

} // namespace

markov_status markov_stream_create(const markov_model *model, const markov_stream_options *options,
                                   markov_stream **stream) {
    return guard([&] {
        const markov_model &owner = required(model, "model");
        auto &result = required(stream, "stream");
        result = new markov_stream(owner.engine,
                                   Stream(owner.resident, read_struct(options, "options").lag));
    });
}

void markov_stream_destroy(markov_stream *stream) {
    delete stream;
}

markov_status markov_stream_push(markov_stream *stream, const double *values, int64_t columns) {
    return guard([&] {
        markov_stream &handle = required(stream, "stream");
        if (columns < 1)
            reject("columns is ", columns, ", but must be at least 1");
        const auto lock = lock_for_push(handle);
        handle.stream.push(std::span(&required(values, "values"), columns));
    });
}

markov_status markov_stream_push_block(markov_stream *stream,
                                       const markov_observations *observations,
                                       const markov_call_options *options) {
    return guard([&] {
        markov_stream &handle = required(stream, "stream");
        const auto block = read_observations(observations, workers_of(handle.engine));
        const auto call = read_struct(options, "options");
        Progress progress(call.progress, call.user_data);
        progress.expect_work(static_cast<double>(block->value.rows()));
        const auto lock = lock_for_push(handle);
        Stream trial(handle.stream);
        {
            std::optional<AwaitedBlock> awaited;
            if (call.progress != nullptr)
                awaited.emplace(handle);
            progress.notify();
            trial.push(block->value, progress);
        }
        handle.stream.catch_up_with(std::move(trial));
    });
}

markov_status markov_stream_describe(const markov_stream *stream, markov_stream_info *info) {
    return guard([&] {
        const markov_stream &handle = required(stream, "stream");
        const StructOutput output(&required(info, "info"), "info");
        const std::lock_guard lock(handle.mutex);
        output.write(
            {0, handle.stream.lag(), handle.stream.steps(), handle.stream.log_likelihood()});
    });
}

markov_status markov_stream_filtered(const markov_stream *stream,
                                     const markov_array *probabilities) {
    return markov_stream_smoothed(stream, 0, probabilities);
}

markov_status markov_stream_smoothed(const markov_stream *stream, int64_t lag,
                                     const markov_array *probabilities) {
    return guard([&] {
        const markov_stream &handle = required(stream, "stream");
        const ArrayView output = real_output(probabilities, "probabilities");
        const Index states = handle.stream.model().states();
        if (output.rank() != 1 || output.rows() != states)
            output.require_shape({states});
        const std::lock_guard lock(handle.mutex);
        output.write_all(handle.stream.smoothed(lag));
    });
}

markov_status markov_stream_save(const markov_stream *stream, const char *path) {
    return guard(
        [&] { write_file_atomically(read_path(path), json_of(required(stream, "stream"))); });
}

markov_status markov_stream_load(const markov_model *model, const char *path,
                                 markov_stream **stream) {
    return guard([&] {
        const markov_model &owner = required(model, "model");
        auto &result = required(stream, "stream");
        const std::string source = read_text_file(read_path(path));
        result = new markov_stream(owner.engine, stream_from_json(source, path, owner.resident));
    });
}

markov_status markov_stream_to_json(const markov_stream *stream, const char **json) {
    return guard([&] {
        struct Latest {
            std::string json;
        };
        auto *const latest = per_thread<Latest>();
        if (latest == nullptr)
            throw std::bad_alloc();
        auto &result = required(json, "json");
        latest->json = json_of(required(stream, "stream"));
        result = latest->json.c_str();
    });
}

markov_status markov_stream_from_json(const markov_model *model, const char *json,
                                      markov_stream **stream) {
    return guard([&] {
        const markov_model &owner = required(model, "model");
        auto &result = required(stream, "stream");
        result = new markov_stream(
            owner.engine, stream_from_json(&required(json, "json"), "json", owner.resident));
    });
}
