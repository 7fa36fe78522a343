// The interface between eccp-sim and the plug-in that holds one profile's gateware.
#pragma once

#include <array>
#include <cstdint>

// 16 bytes of a TLP. A TLP starts on a new beat.
struct Beat {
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

// The pins of the stub PHY in gateware/simulation.py, for one cycle of the link's clock.
struct Pins {
    Beat rx;                 // in
    bool tx_credit = true;   // in: the card may send
    bool rx_taken = false;   // out
    Beat tx;                 // out
    bool interrupt = false;  // out
};

class Model {
public:
    virtual ~Model() = default;
    virtual void configure(const PciConfig& config) = 0;
    // Runs one cycle of the link's clock, and the processor's cycles that fall within it.
    virtual void cycle(Pins& pins) = 0;
    virtual uint64_t link_hz() const = 0;
    virtual uint64_t processor_cycles() const = 0;
};

// Powers a card on. The files that fill its memories must be in the working directory.
extern "C" Model* eccp_create_model();
