// The Verilated gateware and its two clocks. Built once for each profile.
#include <algorithm>

#include "Veccp_card.h"
#include "eccp_clocks.h"
#include "model.h"

namespace {

constexpr int power_on_cycles = 8;

// By default Verilator starts idle threads, which would swallow the program's signals.
struct SingleThreadedContext : VerilatedContext {
    SingleThreadedContext() { threads(1); }
};

class VerilatedCard final : public Model {
public:
    VerilatedCard() : card_(&context_) {
        Pins idle;
        card_.sys_rst = 1;
        card_.eval();
        for (int i = 0; i < power_on_cycles; i++) cycle(idle);
        card_.sys_rst = 0;
    }
    ~VerilatedCard() override { card_.final(); }

    void configure(const PciConfig& config) override {
        card_.requester_id = config.id;
        card_.max_read_bytes = config.max_read_bytes;
        card_.bus_master = config.bus_master;
    }

    void cycle(Pins& pins) override {
        for (phase_ += ECCP_PROCESSOR_HZ; phase_ >= ECCP_LINK_HZ; phase_ -= ECCP_LINK_HZ) {
            pulse(card_.proc_clk);
            processor_cycles_++;
        }

        card_.rx_valid = pins.rx.valid;
        card_.rx_last = pins.rx.last;
        std::ranges::copy(pins.rx.dwords, card_.rx_data.data());
        card_.tx_credit = pins.tx_credit;
        pins.rx_taken = pins.rx.valid && card_.rx_ready;

        pulse(card_.sys_clk);

        pins.tx.valid = card_.tx_valid;
        pins.tx.last = card_.tx_last;
        std::copy_n(card_.tx_data.data(), pins.tx.dwords.size(), pins.tx.dwords.begin());
        pins.interrupt = card_.msi;
    }

    uint64_t link_hz() const override { return ECCP_LINK_HZ; }
    uint64_t processor_cycles() const override { return processor_cycles_; }

private:
    // Nothing acts on a falling edge, so the other clock's next edge can carry it for free.
    void pulse(CData& clock) {
        if (&clock == last_pulsed_) card_.eval();
        clock = 1;
        card_.eval();
        clock = 0;
        last_pulsed_ = &clock;
    }

    SingleThreadedContext context_;
    Veccp_card card_;
    const CData* last_pulsed_ = nullptr;
    uint64_t phase_ = 0;
    uint64_t processor_cycles_ = 0;
};

}  // namespace

[[gnu::visibility("default")]] Model* eccp_create_model() { return new VerilatedCard; }
