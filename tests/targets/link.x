/* The MPS2 and MPS3 boards both have this memory. */
MEMORY {
    FLASH : ORIGIN = 0, LENGTH = 512K
    RAM : ORIGIN = 0x20000000, LENGTH = 512K
}
ENTRY(reset)
SECTIONS {
    .text : {
        LONG(ORIGIN(RAM) + LENGTH(RAM))
        KEEP(*(.handlers))
        *(.text .text.* .rodata .rodata.*)
    } > FLASH
    .fast : { fast_start = .; *(.fast) fast_end = .; } > FLASH
    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
