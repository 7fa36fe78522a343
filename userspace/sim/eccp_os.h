// What the driver's portable core needs from the kernel, provided in user space.
#ifndef ECCP_OS_H
#define ECCP_OS_H

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

#include "kernel_list.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define DIV_ROUND_UP(n, d) (((n) + (d) - 1) / (d))
#define round_up(n, d) (DIV_ROUND_UP((size_t)(n), d) * (d))
#define NSEC_PER_USEC 1000U
#define USEC_PER_SEC 1000000U
#define WARN_ON_ONCE(condition) ((condition) ? __builtin_trap() : (void)0)

#ifndef __cplusplus  // whose library has its own
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#endif

#define cpu_to_le16 htole16
#define cpu_to_le32 htole32
#define cpu_to_le64 htole64
#define cpu_to_be32 htobe32
#define be32_to_cpu be32toh
#define le16_to_cpu le16toh
#define le32_to_cpu le32toh
#define le64_to_cpu le64toh
#define memzero_explicit explicit_bzero

// The simulator has one thread, so locks and atomics have nothing to do.

typedef char spinlock_t;
typedef int64_t atomic_t;  // wide, so that it never overflows
struct mutex {
    char unused;
};

#define spin_lock_init(lock) ((void)(lock))
#define spin_lock_irqsave(lock, flags) ((void)(lock), (flags) = 0)
#define spin_unlock_irqrestore(lock, flags) ((void)(lock), (void)(flags))
#define mutex_init(lock) ((void)(lock))
#define mutex_lock(lock) ((void)(lock))
#define mutex_unlock(lock) ((void)(lock))
#define dma_rmb() ((void)0)
#define READ_ONCE(variable) (variable)
#define WRITE_ONCE(variable, value) ((variable) = (value))
#define atomic_set(atomic, value) (*(atomic) = (value))
#define atomic_read(atomic) ((int)*(atomic))
#define atomic_read_acquire atomic_read
#define atomic_inc_return(atomic) ((int)++*(atomic))
#define atomic_add_unless(atomic, value, limit) (*(atomic) != (limit) && (*(atomic) += (value), true))
#define atomic_sub_return(value, atomic) ((int)(*(atomic) -= (value)))
#define atomic_dec_return_release(atomic) (--*(atomic))

// What is left of a buffer.
struct iov_iter {
    u8* next;
    size_t count;
};

#define iov_iter_count(iter) ((iter)->count)

bool copy_from_iter_full(void* to, size_t size, struct iov_iter* from);
size_t copy_to_iter(const void* from, size_t size, struct iov_iter* to);
const void* memchr_inv(const void* bytes, int value, size_t size);
void get_random_bytes(void* bytes, size_t size);

void* eccp_os_alloc(size_t size);
void eccp_os_free(void* memory);

struct eccp_bus;
u32 eccp_read32(struct eccp_bus* bus, u32 reg);
void eccp_write32(struct eccp_bus* bus, u32 reg, u32 value);

#define eccp_err(bus, ...) ((void)(bus), fprintf(stderr, "eccp-sim: " __VA_ARGS__))
#define eccp_warn eccp_err
#define eccp_info eccp_err

#endif
