#include <alloca.h>
#include <stdint.h>

#define MICROPY_CONFIG_ROM_LEVEL MICROPY_CONFIG_ROM_LEVEL_CORE_FEATURES
#define MICROPY_ENABLE_GC 1
#define MICROPY_ENABLE_SOURCE_LINE 1
#define MICROPY_ERROR_REPORTING MICROPY_ERROR_REPORTING_NORMAL
#define MICROPY_FLOAT_IMPL MICROPY_FLOAT_IMPL_FLOAT
#define MICROPY_HAS_FILE_READER 1
#define MICROPY_LONGINT_IMPL MICROPY_LONGINT_IMPL_MPZ
#define MICROPY_PY_BUILTINS_MEMORYVIEW 1
#define MICROPY_PY_IO 0
#define MICROPY_PY_SYS_MAXSIZE 1
#define MICROPY_PY_SYS_PLATFORM "qemu"

/* What loading a native module needs. */
#define MICROPY_EMIT_THUMB 1
#define MICROPY_PERSISTENT_CODE_LOAD 1
#define MICROPY_MAKE_POINTER_CALLABLE(address) ((void *)((uintptr_t)(address) | 1))

/* Nothing here has code for the terminal. */
#define MICROPY_MPHALPORT_H <stddef.h>
#define MP_STATE_PORT MP_STATE_VM
#define MP_SSIZE_MAX INTPTR_MAX

typedef intptr_t mp_int_t;
typedef uintptr_t mp_uint_t;
typedef long mp_off_t;
