"""What the Vivado script, the driver and `eccp flash` agree on about the images and the flash.

The first sector holds the jump to the update, as in QuickBoot (XAPP1081). Then come the label,
the fallback image, and from the address in the label, the update.
"""

SECTOR_BYTES = 64 << 10
PAGE_BYTES = 256

# Three big-endian words: the magic, the update's address and its complement. The FPGA may read
# past them, and none looks like a packet.
LABEL_ADDRESS = SECTOR_BYTES
LABEL_MAGIC = 0xECC0_B007
FALLBACK_ADDRESS = LABEL_ADDRESS + PAGE_BYTES

# The FPGA falls back if an update has not loaded in about 2 s. Its timer counts 4 µs (UG470).
BOOT_TIMEOUT = 0x8_0000

# A bitstream's USR_ACCESS is its kind and its build.
IMAGE_UPDATE = 0xE000_0000
IMAGE_FALLBACK = 0xF000_0000
IMAGE_BUILD_MASK = 0x0FFF_FFFF
