/* Start-up and output for QEMU's boards, with no C library. Real firmware has its own. */
#include "board.h"

#include <stdarg.h>

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_EXIT = 0x18 };
enum { MODE_WRITE = 4, EXIT_PASSED = 0x20026, EXIT_FAILED = 0x20023 };

extern uint32_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];
int main(void);

static uintptr_t console;

uintptr_t board_semihost(uintptr_t operation, const uintptr_t *arguments) {
    register uintptr_t r0 __asm__("r0") = operation, r1 __asm__("r1") = (uintptr_t)arguments;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

void board_write(const char *text, size_t length) {
    board_semihost(SYS_WRITE, (uintptr_t[]){console, (uintptr_t)text, length});
}

static void write_number(unsigned number) {
    if (number >= 10) write_number(number / 10);
    board_write(&"0123456789"[number % 10], 1);
}

int printf(const char *format, ...) {
    va_list values;
    va_start(values, format);
    for (; *format; format++) {
        if (*format != '%') {
            board_write(format, 1);
        } else if (*++format == 'u') {
            write_number(va_arg(values, unsigned));
        } else {
            for (const char *text = va_arg(values, const char *); *text; text++)
                board_write(text, 1);
        }
    }
    va_end(values);
    return 0;
}

/* The compiler calls these two for structs and arrays. */
__attribute__((weak)) void *memcpy(void *to, const void *from, size_t count) {
    while (count--) ((char *)to)[count] = ((const char *)from)[count];
    return to;
}

__attribute__((weak)) void *memset(void *to, int byte, size_t count) {
    while (count--) ((char *)to)[count] = (char)byte;
    return to;
}

_Noreturn void abort(void) {
    for (;;) board_semihost(SYS_EXIT, (const uintptr_t *)EXIT_FAILED);
}

void reset(void) {
#ifdef __ARM_FP
    /* CPACR: float and Helium instructions fault until coprocessors 10 and 11 are on. */
    *(volatile uint32_t *)0xe000ed88 |= 0xf << 20;
    __asm__ volatile("dsb; isb" ::: "memory");
#endif
    for (uint32_t *to = data_start, *from = data_image; to < data_end;) *to++ = *from++;
    for (uint32_t *word = bss_start; word < bss_end; word++) *word = 0;
    console = board_semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)":tt", MODE_WRITE, 3});
    if (main() == 0) board_semihost(SYS_EXIT, (const uintptr_t *)EXIT_PASSED);
    abort();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, abort, abort};
