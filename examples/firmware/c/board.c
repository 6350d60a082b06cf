/* Start-up and output for QEMU's boards, with no C library. Real firmware has its own. */
#include "board.h"

#include <stdint.h>

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_EXIT = 0x18 };
enum { MODE_WRITE = 4, EXIT_PASSED = 0x20026, EXIT_FAILED = 0x20023 };

extern uint32_t stack_top[], bss_start[], bss_end[];
int main(void);

static uintptr_t console;

static uintptr_t semihost(uintptr_t operation, uintptr_t argument) {
    register uintptr_t r0 __asm__("r0") = operation, r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

void board_print(const char *text) {
    uintptr_t length = 0;
    while (text[length]) length++;
    semihost(SYS_WRITE, (uintptr_t)(uintptr_t[]){console, (uintptr_t)text, length});
}

_Noreturn void abort(void) {
    for (;;) semihost(SYS_EXIT, EXIT_FAILED);
}

void reset(void) {
#ifdef __ARM_FP
    /* CPACR: float and Helium instructions fault until coprocessors 10 and 11 are on. */
    *(volatile uint32_t *)0xe000ed88 |= 0xf << 20;
    __asm__ volatile("dsb; isb" ::: "memory");
#endif
    for (uint32_t *word = bss_start; word < bss_end; word++) *word = 0;
    console = semihost(SYS_OPEN, (uintptr_t)(uintptr_t[]){(uintptr_t)":tt", MODE_WRITE, 3});
    if (main() == 0) semihost(SYS_EXIT, EXIT_PASSED);
    abort();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, abort, abort};
