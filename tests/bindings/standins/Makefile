# make ARCH=x64 MPY_DIR=.. AXES=2, in a copy of this folder
MOD = standins
SRC = standins.c
CFLAGS_EXTRA = -DAXES=$(AXES)
include $(MPY_DIR)/py/dynruntime.mk
