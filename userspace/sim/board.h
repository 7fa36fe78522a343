// What surrounds the gateware, apart from the link: the FPGA's hard blocks, and its flash.
#pragma once

#include <string>

#include "model.h"
#include "nor_flash.h"
#include "system_monitor.h"

struct BoardPlan {
    std::string flash_file;
    unsigned flash_megabytes = 32;
    uint32_t user_access = 0;
};

class Board {
public:
    explicit Board(const BoardPlan& plan)
        : flash_(plan.flash_file, plan.flash_megabytes), user_access_(plan.user_access) {}

    // These two go before and after each cycle of the model.
    void drive(Pins& pins) const {
        pins.readings = monitor_.readings();
        pins.user_access = user_access_;
        pins.flash_miso = miso_;
    }
    void sense(const Pins& pins) {
        SpiPins spi = pins.flash;
        if (clocks_to_swallow_) {
            if (std::exchange(last_clock_, spi.clock) && !spi.clock) clocks_to_swallow_--;
            spi.clock = false;
        }
        miso_ = flash_.cycle(spi);
    }

    void set_user_access(uint32_t word) { user_access_ = word; }
    SystemMonitor& monitor() { return monitor_; }
    NorFlash& flash() { return flash_; }

private:
    SystemMonitor monitor_;
    NorFlash flash_;
    uint32_t user_access_;
    bool miso_ = true;
    unsigned clocks_to_swallow_ = 3;  // STARTUPE2 uses them to take over the pin (UG470)
    bool last_clock_ = false;
};
