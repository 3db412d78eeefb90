// The collective calls that move items, and the handle of their result.
#include "algorithm/collective.hpp"
#include "capi/collective_call.hpp"

#include <bit>

using namespace markov;

struct markov_items {
    /// Here the lengths count elements.
    Items items;
    markov_type type = MARKOV_FLOAT64;
    /// Absent unless the items are the rows of a matrix.
    std::optional<Index> columns;
    Index elements = 0;
};

namespace {

/// A vector of counts, exact beyond 2^53.
std::vector<Index> read_counts(const markov_array *array, std::string_view name) {
    const ArrayView view(array, name);
    if (view.rank() != 1)
        reject(name, " has shape ", shape_text(view.shape()), ", but must be a vector");
    std::vector<Index> counts(view.rows());
    visit_type(view.type(), [&]<class T>(T) {
        for (Index item = 0; item < view.rows(); ++item) {
            const auto count = load_element<T>(view.address(item));
            bool is_count = count >= T{};
            if constexpr (std::is_floating_point_v<T>)
                is_count = is_count && count == std::floor(count) && count < 0x1p63;
            if (!is_count)
                reject(view.place(item), " is ", count,
                       ", but must be a whole number from 0 to 2^63 - 1");
            counts[item] = static_cast<Index>(count); // NOLINT(bugprone-signed-char-misuse)
        }
    });
    return counts;
}

/// This rank's items as bytes, and the handle that will hold those which come to it.
class Shipment {
public:
    /// Returns what must be the same on every rank.
    std::string read(const markov_array *values, const markov_array *given_lengths,
                     markov_items **items) {
        target_ = &required(items, "items");
        const ArrayView view = read_rows(values, "values");
        width_ = view.element_bytes();
        if (given_lengths != nullptr)
            read_lengths(given_lengths, view);
        else
            lengths.assign(view.rows(), view.columns() * width_);
        bytes = packed_bytes(*values, view, copy_);
        handle_ = std::make_unique<markov_items>();
        handle_->type = view.type();
        if (view.rank() == 1)
            return text("a vector of ", type_name(view.type()));
        handle_->columns = view.columns();
        return text("rows of ", view.columns(), " columns of ", type_name(view.type()));
    }

    /// Cannot fail, so that no rank is left without its result.
    void deliver(Items items) {
        // A width is a power of two.
        const int shift = std::countr_zero(static_cast<std::uint64_t>(width_));
        for (Index &length : items.lengths)
            length >>= shift;
        handle_->elements = std::ssize(items.bytes) >> shift;
        handle_->items = std::move(items);
        *target_ = handle_.release();
    }

    std::span<const std::byte> bytes;
    std::vector<Index> lengths;

private:
    void read_lengths(const markov_array *given, const ArrayView &values) {
        if (values.rank() != 1)
            reject("values has shape ", shape_text(values.shape()),
                   ", but must be a vector when there are lengths");
        lengths = read_counts(given, "lengths");
        Index left = values.size();
        for (Index &length : lengths) {
            if (length > left)
                reject("lengths add up to more than the ", values.size(), " elements of values");
            left -= length;
            length *= width_;
        }
        if (left > 0)
            reject("lengths add up to ", values.size() - left, ", but values has ", values.size(),
                   " elements");
    }

    std::vector<std::byte> copy_;
    Index width_ = 1;
    std::unique_ptr<markov_items> handle_;
    markov_items **target_ = nullptr;
};

} // namespace

markov_status markov_executor_gather(const markov_executor *executor, int32_t root,
                                     const markov_array *values, const markov_array *lengths,
                                     markov_items **items) {
    return guard([&] {
        const Executor &group = required_executor(executor);
        Shipment shipment;
        read_together(group, [&] {
            if (root < -1 || root >= group.ranks())
                reject("root is ", root, ", but must be -1 or from 0 to ", group.ranks() - 1);
            return text("a gather to root ", root, " of ", shipment.read(values, lengths, items));
        });
        shipment.deliver(gather_items(group, root, shipment.bytes, shipment.lengths));
    });
}

markov_status markov_executor_redistribute(const markov_executor *executor,
                                           const markov_array *values, const markov_array *lengths,
                                           const markov_array *copies, markov_items **items) {
    return guard([&] {
        const Executor &group = required_executor(executor);
        Shipment shipment;
        std::vector<Index> counts;
        read_together(group, [&] {
            const std::string form = shipment.read(values, lengths, items);
            counts = read_counts(copies, "copies");
            if (counts.size() != shipment.lengths.size())
                reject("copies has ", counts.size(), " elements, but there are ",
                       shipment.lengths.size(), " items");
            return text("a redistribution of ", form);
        });
        shipment.deliver(redistribute(group, shipment.bytes, shipment.lengths, counts));
    });
}

markov_status markov_items_describe(const markov_items *items, markov_items_info *info) {
    return guard([&] {
        const markov_items &given = required(items, "items");
        const auto &[bytes, lengths] = given.items;
        const Index count = std::ssize(lengths);
        StructOutput(&required(info, "info"), "info")
            .write({0,
                    given.columns ? markov_matrix(bytes.data(), given.type, count, *given.columns)
                                  : markov_vector(bytes.data(), given.type, given.elements),
                    markov_vector(lengths.data(), MARKOV_INT64, count)});
    });
}

void markov_items_destroy(markov_items *items) {
    delete items;
}
