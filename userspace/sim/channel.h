// One client's connection. It never blocks, and holds a bounded number of records.
#pragma once

#include <poll.h>

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "card_driver.h"
#include "posix.h"

class Channel final : public Requester {
public:
    // What channels ask of the server while they read.
    struct Services {
        CardDriver& driver;
        std::function<size_t()> count_waiting;  // in all channels
        std::vector<Descriptor> attached{};
        bool turned_away = false;  // an ATTACH found no free descriptor
        std::optional<eccp_counters_record> counters{};  // one reading serves all who ask at once
    };

    explicit Channel(Descriptor socket);

    // What to poll for. The descriptor is -1 when there is nothing to wait for.
    pollfd interest() const;
    void receive(short events, Services& services);
    void send();

    bool has_waiting() const { return !waiting_.empty(); }
    size_t waiting() const { return waiting_.size(); }
    bool has_in_flight() const { return in_flight_ > 0; }
    // Passes the oldest waiting request to the card. Returns false if the queue is full.
    bool submit_next(CardDriver& driver, size_t queue);
    void complete(std::span<const uint8_t> completion) override;

    bool finished() const { return !reading_ && held() == 0; }

private:
    size_t held() const { return waiting_.size() + in_flight_ + unsent_.size(); }
    bool may_receive() const;
    bool take_message(Services& services);
    void take_records(std::span<const uint8_t> message, Services& services);
    void take_record(std::span<const uint8_t> record, Services& services);
    void answer_counters(std::span<const uint8_t> request, Services& services);
    template <typename Record>
    void answer(const eccp_header& request, uint16_t status, Record record);
    void refuse(std::span<const uint8_t> request, uint16_t status);
    void hang_up();
    void abandon();

    Descriptor socket_;
    bool reading_ = true;
    bool abandoned_ = false;  // nobody will read a completion
    std::deque<SecretBytes> waiting_;
    size_t in_flight_ = 0;
    std::deque<SecretBytes> unsent_;
};
