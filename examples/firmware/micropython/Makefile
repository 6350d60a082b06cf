# A small MicroPython for QEMU's Cortex-M7, which runs the main.py in QEMU's own folder:
#
#     make MICROPYTHON=/path/to/its/source BUILD=/path/to/a/folder
#
# mps2.elf is for `-machine mps2-an500`. The target $(BUILD)/mps3.elf is for mps3-an547, an M55.

include $(MICROPYTHON)/py/mkenv.mk
CROSS_COMPILE = arm-none-eabi-
include $(TOP)/py/py.mk

# The interpreter then builds in seconds, and the kernels are as fast as ever.
OPTIMISATION = -O0
CSUPEROPT = $(OPTIMISATION)
# As on OpenMV's cameras, the FPU is taken to have single precision.
CFLAGS += -mthumb -mcpu=cortex-m7 -mfpu=fpv5-sp-d16 -mfloat-abi=hard $(OPTIMISATION)
CFLAGS += -std=gnu11 -Wall -Werror -DNDEBUG -ffunction-sections -I. -I../c -I$(TOP) -I$(BUILD)
LDFLAGS += -Wl,--gc-sections

vpath board.c ../c
SOURCES = main.c board.c shared/libc/string0.c shared/runtime/gchelper_generic.c
SOURCES += $(filter-out %/ef_sqrt.c,$(subst $(TOP)/,,$(wildcard $(TOP)/lib/libm/*.c)))
SRC_QSTR += main.c
OBJ = $(PY_O) $(addprefix $(BUILD)/,$(SOURCES:.c=.o))
$(BUILD)/board.o: CFLAGS += -ffreestanding
# Unoptimised code calls `copysignf`, which this library defines only in a debug build.
$(BUILD)/lib/%.o: CFLAGS += -UNDEBUG -w

all: $(BUILD)/mps2.elf

$(BUILD)/%.elf: $(OBJ)
	$(CC) $(CFLAGS) -nostdlib -L../boards/$* -T../c/link.ld $(LDFLAGS) $^ -lgcc -o $@

include $(TOP)/py/mkrules.mk
