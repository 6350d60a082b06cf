/* QEMU's AArch64 virt board. Its loader clears .bss. */
ENTRY(reset)
SECTIONS
{
  . = 0x40200000;
  .text : { *(.text .text.*) }
  stack_top = 0x41000000;
}
