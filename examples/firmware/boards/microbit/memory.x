/* QEMU's microbit, whose flash cortex_m.py enlarges. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 1M
  RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}
