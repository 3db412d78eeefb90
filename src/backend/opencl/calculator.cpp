#include "backend/opencl/calculator.hpp"

#include "backend/opencl/norm.hpp"
#include "base/elements.hpp"

namespace markov::opencl {
namespace {

struct DeviceTable final : Table {
    std::shared_ptr<DeviceStorage> rows;
    /// Otherwise it holds reals.
    bool holds_bytes = false;
};

/// Every transfer goes through the Transit's own memory, so none that is queued uses the caller's.
class DeviceCalculator final : public Calculator {
public:
    explicit DeviceCalculator(Station station) : station_(std::move(station)) {}

    Precision precision() const override { return station_.precision(); }
    Home home() const override { return station_.home(); }

    std::unique_ptr<Storage> allocate(Index count) override {
        return station_.allocate(count, station_.real_bytes());
    }

    void clear(const Tensor &target) override {
        with_real([&]<class Real>(Real) {
            station_.device().clear<Real>(Station::buffer_of(target), target.offset, target.size());
        });
    }

    void write(const ArrayView &source, const Tensor &target) override {
        upload_reals(source, 0, target);
    }

    void read(const Tensor &source, const ArrayView &target) override {
        with_real([&]<class Real>(Real) {
            const auto drain = [&](Index first, Index count, void *host) {
                write_elements(static_cast<const Real *>(host), first, count, target);
            };
            station_.device().lease_transit()->download(station_.link(), Station::buffer_of(source),
                                                        source.size(), sizeof(Real), drain,
                                                        source.offset);
        });
    }

    void finish() override {
        checked([&] { station_.device().queue().finish(); });
    }

    std::unique_ptr<Table> hold(const ArrayView &rows, Index first, Index count) override {
        const Index size = count * rows.columns();
        auto table = std::make_unique<DeviceTable>();
        table->holds_bytes = rows.type() == MARKOV_UINT8 && rows.is_packed();
        table->rows = borrow(size, table->holds_bytes ? 1 : station_.real_bytes());
        if (table->holds_bytes)
            upload_bytes({rows.address(0) + first * rows.columns(), static_cast<std::size_t>(size)},
                         table->rows->buffer);
        else
            upload_reals(rows, first * rows.columns(), {table->rows.get(), 0, 1, size});
        return table;
    }

    void set_picks(std::span<const Index> picks) override {
        if (!picks_ || picks_->buffer.bytes() < static_cast<Index>(picks.size_bytes())) {
            picks_.reset();
            picks_ = station_.allocate(std::ssize(picks), sizeof(Index));
        }
        upload_bytes(std::as_bytes(picks), picks_->buffer);
    }

    void gather(const Table &table, Index first_pick, const Tensor &target) override {
        const auto &held = static_cast<const DeviceTable &>(table);
        launch_on_elements("gather", target, cl_long{target.columns}, held.rows->buffer,
                           cl_int{held.holds_bytes}, picks_->buffer, cl_long{first_pick}, target);
    }

    void multiply(const Factor &left, const Factor &right, const Tensor &addend,
                  const Tensor &result) override {
        const Index group = station_.device().group();
        const Index large_tile = station_.device().dialect().large_tile();
        const auto tiles = [&](Index side) {
            return divide_up(result.rows, side) * divide_up(result.columns, side);
        };
        // Large tiles are several times as efficient, if they are mostly full and occupy the
        // device.
        const bool is_large = 2 * std::min(result.rows, result.columns) > large_tile &&
                              2 * tiles(large_tile) >= station_.device().info().compute_units;
        station_.launch(1, is_large ? "multiply_large_tiles" : "multiply_small_tiles",
                        {tiles(is_large ? large_tile : small_tile) * group, group},
                        cl_long{result.rows}, cl_long{result.columns}, cl_long{left.columns()},
                        left.tensor, cl_int{left.is_transposed}, right.tensor,
                        cl_int{right.is_transposed}, addend,
                        cl_long{addend.rows > 1 ? addend.columns : 0}, result);
    }

    void sum_rows(const Tensor &source, const Tensor &total) override {
        opencl::sum_rows(station_, source, total);
    }

    void activate(const Activation &activation, const Tensor &input,
                  const Tensor &output) override {
        launch_on_elements("activate", input, static_cast<cl_int>(activation.kind),
                           activation.slope, input, output);
    }

    void activate_backward(const Activation &activation, const Tensor &output,
                           const Tensor &gradient) override {
        launch_on_elements("activate_backward", output, static_cast<cl_int>(activation.kind),
                           activation.slope, output, gradient);
    }

    void normalise(const Norm &norm, const Tensor &input, const Tensor &output) override {
        opencl::normalise(station_, norm, input, output);
    }

    void normalise_backward(const Norm &norm, const Tensor &input, const Tensor &gradient,
                            const Tensor &scale_gradient, const Tensor &shift_gradient) override {
        opencl::normalise_backward(station_, norm, input, gradient, scale_gradient, shift_gradient);
    }

    void compare(Loss loss, const Tensor &outputs, const Tensor &targets, double weight,
                 const Tensor &losses, const Tensor &gradient) override {
        const Teams teams(station_.device(), {outputs.rows, outputs.columns, outputs.columns}, 1);
        station_.launch(1, "compare", teams.grid(), teams, static_cast<cl_int>(loss), weight,
                        outputs, targets, cl_long{targets.columns}, losses, gradient);
    }

    void descend(const Descent &descent, const Tensor &gradient,
                 const Tensor &parameters) override {
        launch_on_elements("descend", parameters, static_cast<cl_int>(descent.optimiser),
                           descent.rate, descent.momentum, descent.decay, descent.epsilon,
                           descent.mean, descent.mean_square, gradient, parameters);
    }

private:
    template <class Action>
    void with_real(const Action &action) const {
        checked([&] { visit_precision(precision(), action); });
    }

    template <class... Arguments>
    void launch_on_elements(std::string_view kernel, const Tensor &shape,
                            const Arguments &...arguments) {
        station_.launch(1, kernel, {shape.size(), station_.device().group()}, cl_long{shape.size()},
                        arguments...);
    }

    void upload_reals(const ArrayView &source, Index from, const Tensor &target) const {
        with_real([&]<class Real>(Real) {
            const auto fill = [&](Index first, Index count, void *host) {
                read_elements(source, from + first, count, static_cast<Real *>(host));
            };
            station_.device().lease_transit()->upload(station_.link(), target.size(), sizeof(Real),
                                                      fill, Station::buffer_of(target),
                                                      target.offset);
        });
    }

    void upload_bytes(std::span<const std::byte> bytes, const Buffer &target) const {
        const auto fill = [&](Index first, Index count, void *host) {
            std::memcpy(host, &bytes[first], count);
        };
        checked([&] {
            station_.device().lease_transit()->upload(station_.link(), std::ssize(bytes), 1, fill,
                                                      target);
        });
    }

    /// Memory for a Table. A long prediction holds one after another, and allocating each would
    /// cost more than its arithmetic.
    std::shared_ptr<DeviceStorage> borrow(Index count, Index element_bytes) {
        const auto is_free = [](const auto &storage) { return storage.use_count() == 1; };
        for (const auto &storage : lent_)
            if (const Index room = storage->buffer.bytes() / element_bytes;
                is_free(storage) && room >= count && room / 2 <= count)
                return storage;
        std::erase_if(lent_, is_free);
        return lent_.emplace_back(station_.allocate(count, element_bytes));
    }

    Station station_;
    std::unique_ptr<DeviceStorage> picks_;
    std::vector<std::shared_ptr<DeviceStorage>> lent_;
};

} // namespace

std::unique_ptr<Calculator> make_calculator(const std::shared_ptr<Device> &device,
                                            const Context &context, Precision precision) {
    return std::make_unique<DeviceCalculator>(Station(device, context, precision));
}

} // namespace markov::opencl
