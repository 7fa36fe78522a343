#include "config_space.h"

#include "contract.h"

namespace {

constexpr uint32_t msi_at = PCI_STD_HEADER_SIZEOF;
constexpr uint32_t encryption_controller = 0x1080;

// A vendor-specific capability, which only the simulator has.
constexpr uint32_t vendor_at = msi_at + 0x10;
constexpr uint32_t reads_at = vendor_at + 4;
constexpr uint32_t writes_at = vendor_at + 8;
constexpr uint32_t counter_readings_at = vendor_at + 12;
constexpr uint32_t vendor_bytes = 16;

// What eccp_card_read_counters() reads.
bool is_for_counters(uint32_t reg) {
    return reg == ECCP_REG_IDENTITY_OPERATIONS ||
           (reg >= ECCP_REG_COUNTER_LATCH && reg < ECCP_REG_QUEUE_REQUEST_RING(0));
}

}  // namespace

ConfigSpace::ConfigSpace() {
    define(PCI_VENDOR_ID, 2, ECCP_PCI_VENDOR_ID);
    define(PCI_DEVICE_ID, 2, ECCP_PCI_DEVICE_ID);
    define(PCI_COMMAND, 2, 0, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
    define(PCI_STATUS, 2, PCI_STATUS_CAP_LIST);
    define(PCI_CLASS_DEVICE, 2, encryption_controller);
    define(PCI_BASE_ADDRESS_0, 4, 0, ~uint32_t(ECCP_BAR_BYTES - 1));
    define(PCI_SUBSYSTEM_VENDOR_ID, 2, ECCP_PCI_VENDOR_ID);
    define(PCI_SUBSYSTEM_ID, 2, ECCP_PCI_SUBSYSTEM_SIMULATED);
    define(PCI_CAPABILITY_LIST, 1, msi_at);

    define(msi_at + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_MSI);
    define(msi_at + PCI_MSI_FLAGS, 2, PCI_MSI_FLAGS_64BIT, PCI_MSI_FLAGS_ENABLE);
    define(msi_at + PCI_MSI_ADDRESS_LO, 4, 0, ~3U);
    define(msi_at + PCI_MSI_ADDRESS_HI, 4, 0, ~0U);
    define(msi_at + PCI_MSI_DATA_64, 2, 0, ~0U);
    define(msi_at + PCI_CAP_LIST_NEXT, 1, vendor_at);

    define(vendor_at + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_VNDR);
    define(vendor_at + PCI_CAP_FLAGS, 1, vendor_bytes);
}

void ConfigSpace::count_register_read(uint32_t reg) {
    if (!is_for_counters(reg)) increment(reads_at);
}

void ConfigSpace::count_register_write(uint32_t reg) {
    increment(reg == ECCP_REG_COUNTER_LATCH ? counter_readings_at : writes_at);
}

void ConfigSpace::increment(uint32_t offset) { define(offset, 4, read(offset, 4) + 1); }

void ConfigSpace::define(uint32_t offset, uint32_t size, uint32_t value, uint32_t writable) {
    for (uint32_t i = 0; i < size; i++) {
        bytes_[offset + i] = uint8_t(value >> 8 * i);
        writable_[offset + i] = uint8_t(writable >> 8 * i);
    }
}

uint32_t ConfigSpace::read(uint32_t offset, uint32_t size) const {
    uint32_t value = 0;
    for (size_t i = 0; i < size && i < sizeof(value) && offset + i < bytes_.size(); i++)
        value |= uint32_t(bytes_[offset + i]) << 8 * i;
    return value;
}

void ConfigSpace::write(uint32_t offset, uint32_t size, uint32_t value) {
    for (size_t i = 0; i < size && i < sizeof(value) && offset + i < bytes_.size(); i++)
        bytes_[offset + i] ^= (bytes_[offset + i] ^ value >> 8 * i) & writable_[offset + i];
}

std::optional<ConfigSpace::Msi> ConfigSpace::msi() const {
    if (!bus_master() || !(read(msi_at + PCI_MSI_FLAGS, 2) & PCI_MSI_FLAGS_ENABLE)) return {};
    const uint64_t high = read(msi_at + PCI_MSI_ADDRESS_HI, 4);
    return Msi{high << 32 | read(msi_at + PCI_MSI_ADDRESS_LO, 4), read(msi_at + PCI_MSI_DATA_64, 2)};
}
