#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

/* Asks QEMU for one of Arm's semihosting operations. */
uintptr_t board_semihost(uintptr_t operation, const uintptr_t *arguments);

void board_write(const char *text, size_t length);

/* It knows only %s and %u. */
int printf(const char *format, ...);

#endif
