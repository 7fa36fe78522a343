// The card's PCI configuration space. On a board, the vendor's hard block provides it.
#pragma once

#include <linux/pci_regs.h>

#include <array>
#include <cstdint>
#include <optional>

class ConfigSpace {
public:
    struct Msi {
        uint64_t address;
        uint32_t data;
    };

    ConfigSpace();

    uint32_t read(uint32_t offset, uint32_t size) const;
    void write(uint32_t offset, uint32_t size, uint32_t value);

    bool memory_enabled() const { return read(PCI_COMMAND, 2) & PCI_COMMAND_MEMORY; }
    bool bus_master() const { return read(PCI_COMMAND, 2) & PCI_COMMAND_MASTER; }
    // The write that signals an interrupt, if the host allows one.
    std::optional<Msi> msi() const;

    // The guest's benchmark reads these counts here. Readings of the card's counters have their own.
    void count_register_read(uint32_t reg);
    void count_register_write(uint32_t reg);

private:
    void increment(uint32_t offset);
    void define(uint32_t offset, uint32_t size, uint32_t value, uint32_t writable = 0);

    std::array<uint8_t, PCI_CFG_SPACE_SIZE> bytes_{};
    std::array<uint8_t, PCI_CFG_SPACE_SIZE> writable_{};
};
