// What the driver's portable files need from the kernel, provided in user space.
#ifndef ECCP_OS_H
#define ECCP_OS_H

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define DIV_ROUND_UP(n, d) (((n) + (d) - 1) / (d))
#define round_up(n, d) (DIV_ROUND_UP((size_t)(n), d) * (d))
#define USEC_PER_SEC 1000000U

#define cpu_to_le16 htole16
#define cpu_to_le32 htole32
#define cpu_to_le64 htole64
#define le16_to_cpu le16toh
#define le64_to_cpu le64toh
#define memzero_explicit explicit_bzero

void get_random_bytes(void* bytes, size_t size);

struct eccp_bus;
u32 eccp_read32(struct eccp_bus* bus, u32 reg);
void eccp_write32(struct eccp_bus* bus, u32 reg, u32 value);

#endif
