#include "py/dynruntime.h"

/* A native module has no C library, and both compilers call these. */
void *memset(void *to, int byte, size_t count) {
    return mp_fun_table.memset_(to, byte, count);
}

void *memmove(void *to, const void *from, size_t count) {
    return mp_fun_table.memmove_(to, from, count);
}

void *memcpy(void *to, const void *from, size_t count) {
    return mp_fun_table.memmove_(to, from, count);
}

int memcmp(const void *left, const void *right, size_t count) {
    for (const uint8_t *a = left, *b = right; count > 0; a++, b++, count--) {
        if (*a != *b) return *a - *b;
    }
    return 0;
}

int bcmp(const void *left, const void *right, size_t count) {
    return memcmp(left, right, count);
}

enum { NDK_FPV5 = 1, NDK_DOUBLE = 2, NDK_HELIUM = 4, NDK_FLOAT_HELIUM = 8 };

/* MicroPython loads this module on any Cortex-M with an FPU, where it might fault at its first
 * call. */
static void ndk_require(unsigned extensions) {
#ifdef __arm__
    /* The core's three Media and FP Feature Registers. */
    const volatile uint32_t *mvfr = (const volatile uint32_t *)0xe000ef40;
    unsigned doubles = mvfr[0] >> 8 & 15, helium = mvfr[1] >> 8 & 15, roundings = mvfr[2] >> 4 & 15;
    const char *lacking = NULL;
    if ((extensions & NDK_FPV5) && roundings < 4) lacking = "this core has no FPv5";
    if ((extensions & NDK_DOUBLE) && doubles == 0) lacking = "this core has no double precision";
    if ((extensions & NDK_FLOAT_HELIUM) && helium < 2) lacking = "this core's Helium has no floats";
    if ((extensions & NDK_HELIUM) && helium == 0) lacking = "this core has no Helium";
    if (lacking) {
        size_t length = 0;
        while (lacking[length]) length++;
        mp_raise_type_arg(mp_load_global(MP_QSTR_ImportError), mp_obj_new_str(lacking, length));
    }
#endif
    (void)extensions;
}
