// The Verilated gateware and its two clocks. Built once for each profile.
#include <algorithm>
#include <functional>

#include "Veccp_card.h"
#include "Veccp_card___024root.h"
#include "Veccp_card_eccp_core.h"
#include "eccp_model.h"
#include "model.h"

namespace {

constexpr int reset_cycles = 8;
constexpr int here = 0x10;  // in rx_is_sof and rx_is_eof, above the number of a byte

// By default Verilator starts idle threads, which would swallow the program's signals.
struct SingleThreadedContext : VerilatedContext {
    SingleThreadedContext() { threads(1); }
};

class VerilatedCard final : public Model {
public:
    VerilatedCard() : card_(&context_) { reset(); }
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

        if (first_core_.sys_rst) hold_core_in_reset(false);

        card_.rx_valid = pins.rx.valid;
        card_.rx_is_sof = pins.rx.start ? here | 4 * *pins.rx.start : 0;
        card_.rx_is_eof = pins.rx.end ? here | (4 * *pins.rx.end + 3) : 0;
        std::ranges::copy(pins.rx.dwords, card_.rx_data.data());
        card_.tx_credit = pins.tx_credit;
        card_.noise = pins.noise;
        card_.temperature = pins.readings.temperature;
        card_.vccint = pins.readings.vccint;
        card_.vccaux = pins.readings.vccaux;
        card_.vccbram = pins.readings.vccbram;
        card_.user_access = pins.user_access;
        card_.flash_miso = pins.flash_miso;
        pins.rx_taken = pins.rx.valid && card_.rx_ready;

        pulse(card_.sys_clk);

        pins.tx.valid = card_.tx_valid;
        pins.tx.last = card_.tx_last;
        std::copy_n(card_.tx_data.data(), pins.tx.dwords.size(), pins.tx.dwords.begin());
        pins.interrupt = card_.msi;
        pins.noise_enable = card_.noise_enable;
        pins.flash.selected = !card_.flash_cs_n;
        pins.flash.clock = card_.flash_clk;
        pins.flash.mosi = card_.flash_mosi;
    }

    uint64_t link_hz() const override { return ECCP_LINK_HZ; }
    uint64_t processor_cycles() const override { return processor_cycles_; }

    void reset() override {
        Pins idle;
        card_.sys_rst = 1;
        card_.eval();
        for (int i = 0; i < reset_cycles; i++) cycle(idle);
        card_.sys_rst = 0;
    }

    bool stop_core() override {
        if (!first_live_word()) return false;
        hold_core_in_reset(true);
        return true;
    }

    bool flip_core_bit(uint8_t bit) override {
        EData* word = first_live_word();
        if (word) word[VL_BITWORD_E(bit)] ^= EData{1} << VL_BITBIT_E(bit);
        return word;
    }

    // The vault's first word says whether a wrapping key is loaded.
    void flip_vault_bit() override {
        auto& words = card_.rootp->eccp_card__DOT__key_unit_pages.m_storage;
        words[ECCP_VAULT_WORD][0] ^= 1U;
    }

private:
    void hold_core_in_reset(bool held) {
        first_core_.sys_rst__VforceVal = 1;
        first_core_.sys_rst__VforceEn = held;
    }

    // Free memory is zero, and a request's part begins with the header that its completion repeats.
    EData* first_live_word() {
        for (auto& word : first_core_.memory.m_storage)
            if (std::ranges::any_of(word.m_storage, std::identity())) return word.data();
        return nullptr;
    }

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
    Veccp_card_eccp_core& first_core_ = *card_.__PVT__eccp_card__DOT__eccp_core;
    const CData* last_pulsed_ = nullptr;
    uint64_t phase_ = 0;
    uint64_t processor_cycles_ = 0;
};

}  // namespace

[[gnu::visibility("default")]] Model* eccp_create_model() { return new VerilatedCard; }
