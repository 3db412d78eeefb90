#include "cli/job/team.hpp"

#include "cli/job/mpi_library.hpp"
#include "cli/messages.hpp"

#include <exception>

namespace markov::cli {
namespace {

/// Thousands of files may each have the same thing to say.
constexpr int64_t most_notices_at_once = 20;

/// Stands for a UsageError between ranks, as any other status does for a Failure.
constexpr markov_status usage_status = MARKOV_ERROR_INVALID_ARGUMENT;

} // namespace

Team::Team(const Arguments &arguments) : uses_mpi_(arguments.job.mpi) {
    markov_executor *executor = nullptr;
    if (uses_mpi_) {
        executor = world_executor();
    } else {
        point_out_launcher();
        check(markov_executor_create(nullptr, &executor));
    }
    executor_.reset(executor);
    check(markov_executor_describe(executor, &info_));
}

void Team::run(const std::function<void()> &work) const {
    markov_status status = MARKOV_ERROR_IO;
    std::string message;
    std::vector<std::string> notices;
    hold_notices(&notices);
    try {
        work();
        status = MARKOV_OK;
    } catch (const UsageError &error) {
        status = usage_status;
        message = error.what();
    } catch (const std::bad_alloc &) {
        message = "out of memory";
    } catch (const std::exception &error) {
        message = error.what();
    }
    hold_notices(nullptr);
    say_once(joined(notices));
    if (ranks() > 1) {
        status = markov_executor_agree(executor(), status, message.c_str());
        message = markov_last_error();
    }
    if (status == usage_status)
        throw UsageError(message);
    if (status != MARKOV_OK)
        throw Failure(message);
}

void Team::say_once(const Json &notices) const {
    if (rank() != 0)
        return;
    int64_t count = 0;
    for (const Json &entry : notices) {
        const auto [text, is_new] = said_.insert(entry.get<std::string>());
        if (is_new && ++count <= most_notices_at_once)
            notice(*text);
    }
    if (count > most_notices_at_once)
        notice("and " + counted(count - most_notices_at_once, "more notice"));
}

void Team::on_first(const std::function<void()> &work) const {
    run([&] {
        if (rank() == 0)
            work();
    });
}

Json Team::joined(const Json &own) const {
    if (ranks() == 1)
        return own;
    // CBOR keeps infinities, and the bytes of names that are not UTF-8.
    const std::vector<uint8_t> bytes = Json::to_cbor(own);
    const std::vector<int64_t> length{std::ssize(bytes)};
    const markov_array values = markov_vector(bytes.data(), MARKOV_UINT8, length[0]);
    const markov_array lengths = array_of(length);
    markov_items *gathered = nullptr;
    check(markov_executor_gather(executor(), -1, &values, &lengths, &gathered));
    const std::unique_ptr<markov_items, Destroy> items(gathered);
    auto all = sized<markov_items_info>();
    check(markov_items_describe(gathered, &all));

    Json entries = Json::array();
    const auto *next = static_cast<const uint8_t *>(all.values.data);
    for (const int64_t size : std::span(static_cast<const int64_t *>(all.lengths.data), ranks())) {
        for (Json &entry : Json::from_cbor(next, next + size))
            entries.push_back(std::move(entry));
        next += size;
    }
    return entries;
}

Json Team::from_first(const std::function<Json()> &work) const {
    Json own = Json::array();
    on_first([&] { own.push_back(work()); });
    return joined(own).at(0);
}

Engine Team::create_engine(const Arguments &arguments) const {
    return together([&] { return cli::create_engine(arguments, executor_if_mpi()); });
}

Model Team::load_model(const Engine &engine, const Arguments &arguments) const {
    return together([&] {
        markov_model *model = nullptr;
        check(markov_model_load(engine.get(), arguments.model_path.c_str(), &model));
        return Model(model);
    });
}

} // namespace markov::cli
