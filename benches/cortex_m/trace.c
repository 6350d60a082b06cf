/* A QEMU plugin for cycles.py: -plugin trace.so,toggle=ADDRESS,trace=PATH.
 *
 * Each time that the code at ADDRESS runs, the trace starts or stops. The file gets two words for each
 * block that runs in between, its address and its count of instructions, and two zeros at each stop.
 * Debian ships no qemu-plugin.h, so the few functions of QEMU 7.2 that it needs are declared here. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *, void (*)(unsigned, void *), int, void *);
size_t qemu_plugin_tb_n_insns(void *);
uint64_t qemu_plugin_tb_vaddr(void *);

enum { READS_NO_REGISTERS = 0 };

typedef struct {
    uint32_t address, count;
} Block;

int qemu_plugin_version = 1;
static uint32_t toggle;
static FILE *out;
static int tracing;

static void on_block(unsigned cpu, void *block) {
    if (tracing) fwrite(block, sizeof(Block), 1, out);
}

static void on_toggle(unsigned cpu, void *block) {
    tracing = !tracing;
    if (tracing) return;
    fwrite(&(Block){0, 0}, sizeof(Block), 1, out);
    fflush(out);
}

static void on_translation(uint64_t id, void *translated) {
    Block *block = malloc(sizeof(Block));
    *block = (Block){qemu_plugin_tb_vaddr(translated), qemu_plugin_tb_n_insns(translated)};
    qemu_plugin_register_vcpu_tb_exec_cb(translated, block->address == toggle ? on_toggle : on_block,
                                         READS_NO_REGISTERS, block);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    for (int at = 0; at < argc; at++) {
        if (!strncmp(argv[at], "toggle=", 7)) toggle = strtoul(argv[at] + 7, NULL, 0);
        if (!strncmp(argv[at], "trace=", 6)) out = fopen(argv[at] + 6, "wb");
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return !out;
}
