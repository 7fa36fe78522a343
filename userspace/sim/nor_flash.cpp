#include "nor_flash.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

namespace {

enum Command : uint8_t {
    write_disable = 0x04,
    read_status = 0x05,
    write_enable = 0x06,
    page_program = 0x12,
    read_array = 0x13,
    clear_status = 0x30,
    read_id = 0x9f,
    sector_erase = 0xdc,
};

enum Status : uint8_t {
    in_progress = 0x01,
    write_enabled = 0x02,
    erase_error = 0x20,
    program_error = 0x40,
};

constexpr uint8_t erased = 0xff;
constexpr uint32_t megabyte = 1 << 20;
constexpr uint32_t page_bytes = 256;
constexpr uint32_t sector_bytes = 64 << 10;
constexpr size_t header_bytes = 5;  // a command and its address

// Far shorter than the part's, but long enough for a driver to find it busy.
constexpr uint64_t program_cycles = 1000;
constexpr uint64_t erase_cycles = 3000;

constexpr std::array<uint8_t, 6> id_of_16_megabytes{0x01, 0x20, 0x18, 0x4d, 0x01, 0x80};
constexpr std::array<uint8_t, 6> id_of_32_megabytes{0x01, 0x02, 0x19, 0x4d, 0x01, 0x80};

}  // namespace

NorFlash::NorFlash(const std::string& file, unsigned megabytes)
    : name_(file), size_(megabytes * megabyte) {
    if (file.empty()) return;
    file_ = Descriptor(checked(open(file.c_str(), O_RDWR | O_CLOEXEC), "cannot open " + file));
    const off_t length = checked(lseek(file_.get(), 0, SEEK_END), "cannot read " + file);
    if (length > size_) throw std::runtime_error(file + " is larger than the flash");
    contents_.resize(length);
    if (pread(file_.get(), contents_.data(), length, 0) != length) checked(-1, "cannot read " + file);
}

// Mode 0: it takes a bit as the clock rises, and gives one as it falls.
bool NorFlash::cycle(const SpiPins& pins) {
    const SpiPins before = std::exchange(last_, pins);
    if (busy_cycles_) busy_cycles_--;
    if (!pins.selected) {
        if (before.selected) end_command();
        return true;
    }
    if (pins.clock && !before.clock) {
        input_ = uint8_t(input_ << 1 | pins.mosi);
        if (++bits_ % 8 == 0) {
            if (command_.empty()) ignored_ = busy() && input_ != read_status && input_ != clear_status;
            command_.push_back(input_);
            output_ = next_output();
        }
    } else if (!pins.clock && before.clock) {
        miso_ = command_.empty() || (output_ >> (7 - bits_ % 8) & 1);
    }
    return miso_;
}

uint8_t NorFlash::next_output() const {
    const size_t sent = command_.size();
    const auto& id = size_ == 16 * megabyte ? id_of_16_megabytes : id_of_32_megabytes;
    if (ignored_ || !powered_) return erased;
    switch (command_[0]) {
        case read_status:
            return errors_ | (busy() ? in_progress : 0) | (write_enabled_ ? write_enabled : 0);
        case read_id: return sent <= id.size() ? id.at(sent - 1) : erased;
        case read_array: return sent < header_bytes ? erased : at(address() + sent - header_bytes);
        default: return erased;
    }
}

// A command counts only if it ends with a whole byte.
void NorFlash::end_command() {
    const size_t sent = command_.size();
    if (sent && bits_ % 8 == 0 && !ignored_ && powered_) {
        const uint8_t command = command_[0];
        if (command == write_enable && sent == 1) write_enabled_ = true;
        if (command == write_disable && sent == 1) write_enabled_ = false;
        if (command == clear_status && sent == 1) errors_ = 0;
        if (command == page_program && sent > header_bytes && write_enabled_)
            write(address() / page_bytes * page_bytes, programmed_page(), program_cycles);
        if (command == sector_erase && sent == header_bytes && write_enabled_)
            write(address() / sector_bytes * sector_bytes, std::vector(sector_bytes, erased),
                  erase_cycles);
    }
    command_.clear();
    bits_ = 0;
    miso_ = true;
}

// The data wraps within its page, and can only clear bits.
std::vector<uint8_t> NorFlash::programmed_page() {
    std::vector<uint8_t> page(page_bytes, erased);
    for (size_t i = header_bytes; i < command_.size(); i++)
        page[(address() + i - header_bytes) % page_bytes] = command_[i];
    if (command_.size() == header_bytes + page_bytes && std::exchange(worn_, false))
        page.back() |= page.back() + 1;  // sets its lowest zero
    for (uint32_t i = 0; i < page_bytes; i++) page[i] &= at(address() / page_bytes * page_bytes + i);
    return page;
}

void NorFlash::write(uint32_t start, std::vector<uint8_t> wanted, uint64_t cycles) {
    if (protected_) {
        errors_ = command_[0] == sector_erase ? erase_error : program_error;
        return;
    }
    write_enabled_ = false;
    if (!steps_left_ || *steps_left_ >= 2) {
        if (steps_left_) *steps_left_ -= 2;
        busy_cycles_ = cycles;
        return store(start, wanted);
    }
    powered_ = false;
    if (*std::exchange(steps_left_, std::nullopt) == 0) return;
    for (uint32_t i = 0; i < wanted.size(); i++)
        wanted[i] ^= (wanted[i] ^ at(start + i)) & random_();  // these bits keep their old value
    store(start, wanted);
}

void NorFlash::store(uint32_t start, const std::vector<uint8_t>& bytes) {
    const size_t from = std::min<size_t>(start, contents_.size());
    const size_t end = start + bytes.size();
    contents_.resize(std::max(contents_.size(), end), erased);
    std::ranges::copy(bytes, contents_.begin() + start);
    if (file_ && pwrite(file_.get(), &contents_[from], end - from, off_t(from)) != ssize_t(end - from))
        checked(-1, "cannot write " + name_);
}

// The flash ignores the bits above its size.
uint32_t NorFlash::address() const {
    uint32_t address = 0;
    for (size_t i = 1; i < header_bytes; i++) address = address << 8 | command_[i];
    return address % size_;
}

uint8_t NorFlash::at(uint64_t address) const {
    return address % size_ < contents_.size() ? contents_[address % size_] : erased;
}
