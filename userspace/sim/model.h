// The interface between eccp-sim and the plug-in that holds one profile's gateware.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

// 16 bytes for the card. One TLP may end in them and another start, each at the dword given.
struct RxBeat {
    std::array<uint32_t, 4> dwords{};
    bool valid = false;
    std::optional<uint8_t> start{}, end{};
};

// 16 bytes from the card, which starts each TLP on a new beat.
struct TxBeat {
    std::array<uint32_t, 4> dwords{};
    bool valid = false;
    bool last = false;
};

// What the host has set in the card's configuration space.
struct PciConfig {
    uint16_t id = 0;
    uint16_t max_read_bytes = 0;
    bool bus_master = false;
};

// The system monitor's, with 12 bits each.
struct Readings {
    uint16_t temperature = 0;
    uint16_t vccint = 0;
    uint16_t vccaux = 0;
    uint16_t vccbram = 0;
};

struct SpiPins {
    bool selected = false;
    bool clock = false;
    bool mosi = false;
};

// The pins of the card in gateware/simulation.py, for one cycle of the link's clock.
struct Pins {
    RxBeat rx;                  // in
    bool tx_credit = true;      // in: the card may send
    bool rx_taken = false;      // out
    TxBeat tx;                  // out
    bool interrupt = false;     // out
    bool noise = false;         // in: a sample of the ring oscillators
    bool noise_enable = false;  // out: they run
    Readings readings{};        // in
    uint32_t user_access = 0;   // in: the word that the bitstream carries for the design
    bool flash_miso = true;     // in
    SpiPins flash{};            // out
};

class Model {
public:
    virtual ~Model() = default;
    virtual void configure(const PciConfig& config) = 0;
    // Runs one cycle of the link's clock, and the processor's cycles that fall within it.
    virtual void cycle(Pins& pins) = 0;
    virtual uint64_t link_hz() const = 0;
    virtual uint64_t processor_cycles() const = 0;
    // The reset that a board gets from its slot. The counters and the memories keep their contents.
    virtual void reset() = 0;

    // These two break the first core, but only while it holds a request. They return if they did.
    // It drops its work and takes no more, without a sign, until the card is reset.
    virtual bool stop_core() = 0;
    // Flips a bit in a word that the core has yet to read.
    virtual bool flip_core_bit(uint8_t bit) = 0;
    virtual void flip_vault_bit() = 0;
};

// Powers a card on. The files that fill its memories must be in the working directory.
extern "C" Model* eccp_create_model();
