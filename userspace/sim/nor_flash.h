// A Cypress S25FL-S with 64 KiB sectors, at its SPI pins. It has the commands with 4-byte addresses.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "model.h"
#include "posix.h"

class NorFlash {
public:
    // The file has the contents from address 0, and all beyond its end is erased. Without one, the
    // flash starts empty and is not kept.
    NorFlash(const std::string& file, unsigned megabytes);

    // One cycle of the link's clock. Returns the flash's output.
    bool cycle(const SpiPins& pins);

    // The power fails after so many steps. A program or an erase is two: it starts, and it ends.
    void cut_power_after(uint64_t steps) { steps_left_ = steps; }
    bool powered() const { return powered_; }
    void restore_power() { powered_ = true; }
    // The next program of a whole page leaves a bit set, and reports no error.
    void wear() { worn_ = true; }
    // Programs and erases fail from now on, as under block protection.
    void protect() { protected_ = true; }

private:
    uint8_t next_output() const;
    void end_command();
    void write(uint32_t start, std::vector<uint8_t> wanted, uint64_t cycles);
    std::vector<uint8_t> programmed_page();
    void store(uint32_t start, const std::vector<uint8_t>& bytes);
    uint32_t address() const;
    uint8_t at(uint64_t address) const;
    bool busy() const { return busy_cycles_ || errors_; }

    std::string name_;
    Descriptor file_;
    uint32_t size_;
    std::vector<uint8_t> contents_;

    SpiPins last_;
    std::vector<uint8_t> command_;  // its whole bytes so far
    uint8_t input_ = 0;
    uint8_t output_ = 0;
    unsigned bits_ = 0;  // of the byte under way
    bool miso_ = true;
    bool ignored_ = false;  // the command began while the flash was busy

    bool write_enabled_ = false;
    uint64_t busy_cycles_ = 0;
    uint8_t errors_ = 0;

    std::optional<uint64_t> steps_left_;
    bool powered_ = true;
    bool worn_ = false;
    bool protected_ = false;
    std::minstd_rand random_;  // never seeded, so that a run can be repeated
};
