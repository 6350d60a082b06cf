/* Runs main.py. It and its imports are files of the host's, which semihosting reads. */
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "py/builtin.h"
#include "py/compile.h"
#include "py/cstack.h"
#include "py/gc.h"
#include "py/mperrno.h"
#include "py/mphal.h"
#include "py/runtime.h"
#include "shared/runtime/gchelper.h"

enum { SYS_OPEN = 0x01, SYS_CLOSE = 0x02, SYS_READ = 0x06, SYS_FLEN = 0x0c, MODE_READ_BYTES = 1 };
enum { HEAP_BYTES = 1 << 20, STACK_BYTES = 1 << 18 };

extern uint32_t stack_top[];
static char heap[HEAP_BYTES];

/* Negative if it cannot be opened. */
static intptr_t open_file(const char *path) {
    return board_semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)path, MODE_READ_BYTES, strlen(path)});
}

/* There are no packages. A folder would open too, so only a name with a suffix is tried. */
mp_import_stat_t mp_import_stat(const char *path) {
    intptr_t file = strchr(path, '.') ? open_file(path) : -1;
    if (file < 0) return MP_IMPORT_STAT_NO_EXIST;
    board_semihost(SYS_CLOSE, (uintptr_t[]){file});
    return MP_IMPORT_STAT_FILE;
}

void mp_reader_new_file(mp_reader_t *reader, qstr path) {
    intptr_t file = open_file(qstr_str(path));
    if (file < 0) mp_raise_OSError(MP_ENOENT);
    size_t length = board_semihost(SYS_FLEN, (uintptr_t[]){file});
    byte *contents = m_new(byte, length);
    size_t unread = board_semihost(SYS_READ, (uintptr_t[]){file, (uintptr_t)contents, length});
    board_semihost(SYS_CLOSE, (uintptr_t[]){file});
    if (unread) mp_raise_OSError(MP_EIO);
    mp_reader_new_mem(reader, contents, length, length);
}

mp_lexer_t *mp_lexer_new_from_file(qstr path) {
    mp_reader_t reader;
    mp_reader_new_file(&reader, path);
    return mp_lexer_new(path, reader);
}

void mp_hal_stdout_tx_strn_cooked(const char *text, size_t length) {
    board_write(text, length);
}

void gc_collect(void) {
    gc_collect_start();
    gc_helper_collect_regs_and_stack();
    gc_collect_end();
}

void nlr_jump_fail(void *exception) {
    abort();
}

int main(void) {
    mp_cstack_init_with_top(stack_top, STACK_BYTES);
    gc_init(heap, heap + HEAP_BYTES);
    mp_init();
    nlr_buf_t handler;
    if (nlr_push(&handler) != 0) {
        mp_obj_print_exception(&mp_plat_print, MP_OBJ_FROM_PTR(handler.ret_val));
        return 1;
    }
    mp_lexer_t *lexer = mp_lexer_new_from_file(qstr_from_str("main.py"));
    mp_parse_compile_execute(lexer, MP_PARSE_FILE_INPUT, mp_globals_get(), mp_globals_get());
    nlr_pop();
    return 0;
}
