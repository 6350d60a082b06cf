INCLUDE memory.x
ENTRY(reset)
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS
{
  .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) } > FLASH
  .data : { *(.data .data.*) } > RAM
  .bss : ALIGN(4) { bss_start = .; *(.bss .bss.*) . = ALIGN(4); bss_end = .; } > RAM
  /DISCARD/ : { *(.ARM.exidx*) }
}

ASSERT(SIZEOF(.data) == 0, "board.c does not copy initialised data")
